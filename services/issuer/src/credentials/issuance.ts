import type { Trace } from '@svc-trust/http';
import type { Filter } from 'mongodb';
import type { Issuer } from '../issuer';
import { collectableUntil, moveOffer, SUBJECT_DATA } from '../offers/phases';
import type { Offer } from '../offers/store';
import type { TakenEntries } from '../status-lists/take-entries';
import { uncollectedTypes } from './uncollected';

/** The credentials of one type that a wallet has collected under its grant. */
export interface Issuance {
  at: Date;
  configurationId: string;
  count: number;
  notificationIdHash: string;
}

/** One write, which loses to any other issuance or change of status or claims since the offer was read. */
export async function recordIssuance(
  issuer: Issuer,
  offer: Offer,
  { kid, ...issuance }: Issuance & { kid: string },
  entries: TakenEntries | undefined,
  trace: Trace,
): Promise<boolean> {
  const { _id, issued, claims, access, validUntil, signedWith = [] } = offer;
  const isLast = uncollectedTypes(offer).length === 1;
  // Before the last type, spare entries stay for the others. A revocation must find the ones given out among them.
  const set = {
    signedWith: [...new Set([...signedWith, kid])],
    ...(isLast && { statusEntries: entries?.used }),
  };
  const holdsEntries: Filter<Offer> =
    isLast || !entries ? {} : { 'statusEntries.indexes': { $all: entries.indexes } };
  if (!issued) {
    const claimsKeptUntil = isLast
      ? undefined
      : collectableUntil(access?.expiresAt.getTime() ?? 0, validUntil);
    const first = { ...set, issued: issuance, claimsKeptUntil };
    return (
      (await moveOffer(issuer, offer, 'ISSUED', trace, first, { ...holdsEntries, claims })) !== undefined
    );
  }
  const { matchedCount } = await issuer.offers.updateOne(
    {
      ...holdsEntries,
      _id,
      phase: 'ISSUED',
      claims,
      [`issued.others.${issued.others?.length ?? 0}`]: { $exists: false },
    },
    { $push: { 'issued.others': issuance }, $set: set, ...(isLast && { $unset: SUBJECT_DATA }) },
  );
  return matchedCount === 1;
}
