import { createRateLimit, type RateLimit } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import type { Collection } from 'mongodb';
import { type Application, openApplications } from './applications/store';
import { AuditTrail } from './audit/audit-trail';
import type { Config } from './config';
import { type IdentifierEntry, openIdentifiers } from './identifiers/store';
import { openPartners, type Partner } from './partners/store';
import { openStatusLists, type StatusListEntry } from './status-lists/store';
import { openTokens, type Token } from './tokens/store';

/** What the handlers work with. */
export interface Registry extends ServiceContext<Config> {
  partners: Collection<Partner>;
  applications: Collection<Application>;
  tokens: Collection<Token>;
  identifiers: Collection<IdentifierEntry>;
  statusLists: Collection<StatusListEntry>;
  audit: AuditTrail;
  limitApplication: RateLimit;
}

export async function openRegistry(context: ServiceContext<Config>): Promise<Registry> {
  const db = await context.openDatabase();
  return {
    ...context,
    partners: await openPartners(db),
    applications: await openApplications(db),
    tokens: await openTokens(db),
    identifiers: await openIdentifiers(db),
    statusLists: await openStatusLists(db),
    audit: await AuditTrail.open(db, context.settings.AUDIT_RETENTION_DAYS),
    limitApplication: createRateLimit(context, 'authoring', 'RATE_LIMIT_PER_MINUTE'),
  };
}
