import type { Trace } from '@svc-trust/http';
import { NEVER } from '@svc-trust/status-lists';
import type { Filter } from 'mongodb';
import type { Issuer } from '../issuer';
import { hasSameEntries } from '../offers/entry-change';
import { collectableUntil, moveOffer, SUBJECT_DATA } from '../offers/phases';
import type { Offer } from '../offers/store';
import type { TakenEntries } from '../status-lists/take-entries';
import type { Content } from './content';
import { pendingOrders } from './defer';
import { uncollectedTypes } from './uncollected';

/** The credentials of one type that a wallet has collected under its grant. */
export interface Issuance {
  at: Date;
  configurationId: string;
  count: number;
  /** How many of them have no entry that the offer had reserved. */
  unreserved?: number;
  notificationIdHash: string;
}

export interface Signed {
  issuance: Issuance;
  kid: string;
  endsAt: Date | undefined;
  entries: TakenEntries | undefined;
}

function entriesAfter(offer: Offer, { reserved, further }: TakenEntries, isLast: boolean): Partial<Offer> {
  const [first, ...others] = further;
  if (!offer.statusEntries) return { statusEntries: first, furtherEntries: others, reservedFor: [] };
  return {
    // Before the last type, spare entries stay for the others.
    statusEntries: isLast ? reserved?.used : undefined,
    furtherEntries: first && [...(offer.furtherEntries ?? []), ...further],
  };
}

function latestEnd({ issued, endsAt, validUntil = NEVER }: Offer, end = NEVER): Date {
  const before = issued && (endsAt ?? validUntil);
  return before && before > end ? before : end;
}

/** One write, which loses to any other issuance or change of status, claims or token since the offer was read. */
export async function recordIssuance(
  issuer: Issuer,
  offer: Offer,
  { claims, signing, statusListUrls, newLabels }: Content,
  { issuance, kid, endsAt, entries }: Signed,
  trace: Trace,
): Promise<boolean> {
  const { _id, issued, access, validUntil, signedWith = [] } = offer;
  const awaited = [
    ...uncollectedTypes(offer),
    ...pendingOrders(issuer, offer).map(({ order }) => order.configurationId),
  ];
  const isLast = awaited.every((id) => id === issuance.configurationId);
  const set = {
    signedWith: [...new Set([...signedWith, kid])],
    endsAt: latestEnd(offer, endsAt),
    // What the claims callback has chosen holds for renewals too.
    ...(!claims && { signing, statusListUrls, ...newLabels }),
    ...(entries && entriesAfter(offer, entries, isLast)),
  };
  const unchanged: Filter<Offer> = {
    claims,
    'access.tokenHash': access?.tokenHash,
    ...hasSameEntries({ furtherEntries: offer.furtherEntries }),
    // A revocation must find those given out among the spare ones.
    ...(!isLast && entries?.reserved && { 'statusEntries.indexes': { $all: entries.reserved.indexes } }),
  };
  if (!issued) {
    const claimsKeptUntil = isLast
      ? undefined
      : collectableUntil(access?.expiresAt.getTime() ?? 0, validUntil);
    const first = { ...set, issued: issuance, claimsKeptUntil };
    return (await moveOffer(issuer, offer, 'ISSUED', trace, first, unchanged)) !== undefined;
  }
  // A later end is due a notice of its own.
  const $unset = {
    ...(isLast && SUBJECT_DATA),
    ...(set.endsAt > (offer.endsAt ?? NEVER) && { noticedAt: true as const }),
  };
  const { matchedCount } = await issuer.offers.updateOne(
    {
      ...unchanged,
      _id,
      phase: 'ISSUED',
      [`issued.others.${issued.others?.length ?? 0}`]: { $exists: false },
    },
    { $push: { 'issued.others': issuance }, $set: set, $unset },
  );
  return matchedCount === 1;
}
