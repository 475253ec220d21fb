import type { EntryKind } from '../entries/entry';
import type { Registry } from '../registry';
import type { IdentifierEntry } from './store';

export const identifierUrl = ({ settings }: Registry, id: string): string =>
  `${settings.EXTERNAL_URL}/api/v1/did/${id}`;

export function identifierKind(registry: Registry): EntryKind<IdentifierEntry> {
  const address = (id: string): Record<string, string> => ({
    id,
    identifier_registry_url: identifierUrl(registry, id),
  });
  return {
    api: 'identifier',
    noun: 'identifier entry',
    collection: registry.identifiers,
    quota: {
      setting: 'MAX_IDENTIFIER_ENTRIES_PER_PARTNER',
      limit: registry.settings.MAX_IDENTIFIER_ENTRIES_PER_PARTNER,
    },
    createdStatus: 201,
    address,
    show: ({ _id, did, versionId, deactivated, createdAt, updatedAt }) => ({
      ...address(_id),
      state: deactivated ? 'DEACTIVATED' : did ? 'PUBLISHED' : 'EMPTY',
      did: did ?? null,
      version_id: versionId ?? null,
      created_at: createdAt,
      updated_at: updatedAt,
    }),
  };
}
