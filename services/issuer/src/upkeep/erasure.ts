import { DAY_MS } from '@svc-trust/crypto';
import { NOTHING_TO_ANNOUNCE } from '@svc-trust/events';
import { ApiError, route } from '@svc-trust/http';
import type { Filter } from 'mongodb';
import type { Issuer } from '../issuer';
import { CLOSED_PHASES, isOpen, ISSUED_PHASES, offerInPath } from '../offers/phases';
import { CREDENTIALS } from '../offers/schemas';
import { BY_CLOSING, BY_END, type Offer } from '../offers/store';
import { idsOf, inBatches } from './in-batches';

const CLOSED = { phase: { $in: CLOSED_PHASES } };

/** Not while another of its types can still be collected. */
const expiredBy = (time: Date): Filter<Offer> => ({
  phase: { $in: ISSUED_PHASES },
  endsAt: { $lte: time },
  claimsKeptUntil: { $exists: false },
});

const STILL_TO_PUBLISH = {
  formatVersion: 1,
  outbox: 1,
  announceAt: 1,
  statusEntries: 1,
  furtherEntries: 1,
  unpublished: 1,
};

/** All that is about a person goes at once. An event or a revocation that is under way must not go with it. */
async function erase(issuer: Issuer, records: readonly Offer[], provided: Filter<Offer>): Promise<number> {
  const { matchedCount } = await issuer.offers.updateMany({ ...idsOf(records), ...provided }, [
    { $project: STILL_TO_PUBLISH },
    { $set: { erasedAt: new Date() } },
  ]);
  await issuer.offers.deleteMany({ ...idsOf(records), ...NOTHING_LEFT });
  return matchedCount;
}

const NOTHING_LEFT = { erasedAt: { $exists: true }, unpublished: { $exists: false }, ...NOTHING_TO_ANNOUNCE };

export const removeErased = (issuer: Issuer): Promise<void> =>
  inBatches(issuer, NOTHING_LEFT, { erasedAt: 1 }, (batch) => issuer.offers.deleteMany(idsOf(batch)));

export async function eraseOld(issuer: Issuer, retentionDays: number): Promise<void> {
  const [now, limit] = [new Date(), new Date(Date.now() - retentionDays * DAY_MS)];
  // Commit 3dcc6f4 did not note when a record was closed, so its time counts from today.
  await inBatches(issuer, { ...CLOSED, closedAt: { $exists: false } }, BY_CLOSING, (batch) =>
    issuer.offers.updateMany(idsOf(batch), { $set: { closedAt: now } }),
  );
  await inBatches(issuer, { ...CLOSED, closedAt: { $lte: limit } }, BY_CLOSING, (batch) =>
    erase(issuer, batch, CLOSED),
  );
  // A wallet that can still renew it has not finished with it.
  const expired = { ...expiredBy(limit), renewal: { $exists: false } };
  await inBatches(issuer, expired, BY_END, (batch) => erase(issuer, batch, expired));
}

export const eraseCredential = route(
  {
    id: 'eraseCredential',
    method: 'delete',
    path: `${CREDENTIALS}/:id`,
    summary: 'Erase the record of an offer that has ended, or of a credential that is revoked or expired',
    answers: { 204: { description: 'Erased. A revoked entry stays revoked' } },
  },
  async (issuer: Issuer, { req, res, answer }) => {
    const [offer, now] = [await offerInPath(issuer, req, res), new Date()];
    const { endsAt: ended, ...issued } = expiredBy(now);
    const endedWithoutEndsAt = { endsAt: { $exists: false }, validUntil: { $lte: now } };
    if (
      await erase(issuer, [offer], {
        $or: [CLOSED, { ...issued, $or: [{ endsAt: ended }, endedWithoutEndsAt] }],
      })
    )
      return answer(204);
    const { phase, statusEntries } = await offerInPath(issuer, req, res);
    const remedy = isOpen(phase)
      ? 'cancel it first'
      : statusEntries
        ? 'revoke it first, because that needs its record'
        : 'it has no status list, so it can be erased only after its end';
    throw new ApiError(409, 'conflict', `the credential is ${phase} and has not ended; ${remedy}`);
  },
);
