import type { EntryKind } from '../entries/entry';
import type { Registry } from '../registry';
import type { StatusListEntry } from './store';

export const statusListUrl = ({ settings }: Registry, id: string): string =>
  `${settings.EXTERNAL_URL}/api/v1/statuslist/${id}.jwt`;

export function statusListKind(registry: Registry): EntryKind<StatusListEntry> {
  const address = (id: string): Record<string, string> => ({
    id,
    statusRegistryUrl: statusListUrl(registry, id),
  });
  return {
    api: 'status',
    noun: 'status list entry',
    collection: registry.statusLists,
    quota: { setting: 'MAX_STATUS_LISTS_PER_PARTNER', limit: registry.settings.MAX_STATUS_LISTS_PER_PARTNER },
    createdStatus: 200,
    address,
    show: ({ _id, did, iat, createdAt, updatedAt }) => ({
      ...address(_id),
      state: did ? 'PUBLISHED' : 'EMPTY',
      did: did ?? null,
      iat: iat ?? null,
      created_at: createdAt,
      updated_at: updatedAt,
    }),
  };
}
