import { createRateLimit, type RateLimit } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { type BoundedLookup, boundedLookups } from '@svc-trust/stores';
import type { Collection } from 'mongodb';
import { type Application, openApplications } from './applications/store';
import { AuditTrail } from './audit/audit-trail';
import type { Config } from './config';
import type { Entries } from './entries/entry';
import { fileReader, type FileReader } from './entries/serve-file';
import { type IdentifierEntry, openIdentifiers } from './identifiers/store';
import { openPartners, type Partner } from './partners/store';
import { openStatusLists, type StatusListEntry } from './status-lists/store';
import { openTokens, type Token } from './tokens/store';

/** What the handlers work with. */
export interface Registry extends ServiceContext<Config> {
  partners: Collection<Partner>;
  applications: Collection<Application>;
  tokens: Collection<Token>;
  identifiers: Entries<IdentifierEntry>;
  statusLists: Entries<StatusListEntry>;
  logStates: BoundedLookup<IdentifierEntry>;
  published: Record<'didLogs' | 'witnessFiles' | 'statusLists', FileReader>;
  audit: AuditTrail;
  limitApplication: RateLimit;
}

export async function openRegistry(context: ServiceContext<Config>): Promise<Registry> {
  const db = await context.openDatabase();
  const { settings } = context;
  const [didLogs, lists] = [await openIdentifiers(db), await openStatusLists(db)];
  const identifiers: Entries<IdentifierEntry> = {
    api: 'identifier',
    noun: 'identifier entry',
    collection: didLogs,
    lookUp: boundedLookups(didLogs, '_id'),
    quota: {
      setting: 'MAX_IDENTIFIER_ENTRIES_PER_PARTNER',
      limit: settings.MAX_IDENTIFIER_ENTRIES_PER_PARTNER,
    },
  };
  const statusLists: Entries<StatusListEntry> = {
    api: 'status',
    noun: 'status list entry',
    collection: lists,
    lookUp: boundedLookups(lists, '_id'),
    quota: { setting: 'MAX_STATUS_LISTS_PER_PARTNER', limit: settings.MAX_STATUS_LISTS_PER_PARTNER },
  };
  return {
    ...context,
    partners: await openPartners(db),
    applications: await openApplications(db),
    tokens: await openTokens(db),
    identifiers,
    statusLists,
    logStates: boundedLookups(didLogs, '_id', { verified: 1 }),
    published: {
      didLogs: fileReader(identifiers, 'file'),
      witnessFiles: fileReader(identifiers, 'witnessFile'),
      statusLists: fileReader(statusLists, 'file'),
    },
    audit: await AuditTrail.open(db, settings.AUDIT_RETENTION_DAYS),
    limitApplication: createRateLimit(context, 'authoring', 'RATE_LIMIT_PER_MINUTE'),
  };
}
