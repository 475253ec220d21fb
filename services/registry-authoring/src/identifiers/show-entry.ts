import { pageOf, time, uuid } from '@svc-trust/http';
import * as z from 'zod';
import type { Registry } from '../registry';
import { type IdentifierEntry, identifierUrl } from './store';

export const didLog = { 'application/jsonl+json': z.string() };
export const newEntry = z
  .object({ id: uuid, identifier_registry_url: z.string() })
  .meta({ id: 'NewIdentifierEntry' });
export const shownEntry = newEntry
  .extend({
    state: z.enum(['EMPTY', 'PUBLISHED', 'DEACTIVATED']),
    did: z.string().nullable(),
    version_id: z.string().nullable(),
    created_at: time,
    updated_at: time,
  })
  .meta({ id: 'IdentifierEntry' });
export const entryPage = pageOf(shownEntry);

export function showAddress({ settings }: Registry, id: string): z.output<typeof newEntry> {
  return { id, identifier_registry_url: identifierUrl(settings.EXTERNAL_URL, id) };
}

export function showEntry(registry: Registry, entry: IdentifierEntry): z.output<typeof shownEntry> {
  const { _id, did, versionId, deactivated, createdAt, updatedAt } = entry;
  return {
    ...showAddress(registry, _id),
    state: deactivated ? 'DEACTIVATED' : did ? 'PUBLISHED' : 'EMPTY',
    did: did ?? null,
    version_id: versionId ?? null,
    created_at: createdAt,
    updated_at: updatedAt,
  };
}
