import type { Config } from '../config';
import type { Issuer } from '../issuer';
import { expireOffers } from '../offers/end-open-offers';
import { forgetOldJobs, publishJobs, runJobs } from '../status-changes/run-jobs';
import { retireDeletedTypes } from '../types/offered-types';
import { eraseOld, removeErased } from './erasure';
import { sendExpiryNotices } from './expiry-notices';
import { fillInAllEnds } from './fill-in-ends';

const JOB_PAUSE_MS = 500;
const PAUSE_MS = 2000;
const SLOW_PAUSE_MS = 5000;
const HOUR_MS = 3_600_000;

/** What every replica does in the background. */
export function startUpkeep(issuer: Issuer, settings: Config): void {
  const { EVENTS_ENABLED, EXPIRY_NOTICE_DAYS: noticeDays, OFFER_RETENTION_DAYS: retentionDays } = settings;
  issuer.repeat('expiring offers', PAUSE_MS, () => expireOffers(issuer));
  issuer.repeat('reading the credential types', PAUSE_MS, () => issuer.types.refresh());
  issuer.repeat('changing statuses in bulk', JOB_PAUSE_MS, () => runJobs(issuer));
  issuer.repeat('publishing changes in bulk', JOB_PAUSE_MS, () => publishJobs(issuer));
  issuer.repeat('forgetting old changes in bulk', HOUR_MS, () => forgetOldJobs(issuer));
  issuer.repeat('completing the records of an earlier release', SLOW_PAUSE_MS, () => fillInAllEnds(issuer));
  issuer.repeat('removing what is deleted or erased', SLOW_PAUSE_MS, async () => {
    await retireDeletedTypes(issuer);
    await removeErased(issuer);
  });
  if (EVENTS_ENABLED && noticeDays > 0)
    issuer.repeat('sending expiry notices', PAUSE_MS, () => sendExpiryNotices(issuer, noticeDays));
  if (retentionDays !== undefined)
    issuer.repeat('erasing old records', SLOW_PAUSE_MS, () => eraseOld(issuer, retentionDays));
}
