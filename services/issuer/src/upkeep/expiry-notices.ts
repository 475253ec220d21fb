import { DAY_MS } from '@svc-trust/crypto';
import { startTrace } from '@svc-trust/http';
import { NEVER } from '@svc-trust/status-lists';
import type { Issuer } from '../issuer';
import { ISSUED_PHASES } from '../offers/phases';
import { BY_NOTICE, type Offer, WAS_ISSUED } from '../offers/store';
import { inBatches } from './in-batches';

/** The mark and the event are one write, so each end is announced once, however many replicas look. */
export async function sendExpiryNotices(issuer: Issuer, days: number): Promise<void> {
  const now = new Date();
  const unnoticed = { ...WAS_ISSUED, phase: { $in: ISSUED_PHASES }, noticedAt: { $exists: false } };
  const notify = ({ _id, endsAt = NEVER }: Offer): Promise<boolean> =>
    issuer.outbox.update(
      _id,
      { ...unnoticed, endsAt },
      { $set: { noticedAt: now } },
      { type: 'credential.expiring', management_id: _id, expires_at: endsAt.toISOString() },
      startTrace(),
    );
  const endsAt = { $gt: now, $lte: new Date(now.getTime() + days * DAY_MS) };
  await inBatches(issuer, { ...unnoticed, endsAt }, BY_NOTICE, async (batch) => {
    await Promise.all(batch.map(notify));
    await issuer.outbox.keepUp();
  });
}
