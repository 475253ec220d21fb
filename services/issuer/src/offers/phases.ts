import type { CREDENTIAL_STATUSES } from '@svc-trust/events';
import { notFound, pathId, startTrace, type Trace, traceOf } from '@svc-trust/http';
import type { Request, Response } from 'express';
import type { Filter } from 'mongodb';
import type { Issuer } from '../issuer';
import type { Offer, Phase } from './store';

export type OfferStatus = (typeof CREDENTIAL_STATUSES)[number];

/** The phases in which nothing has been issued yet, and the offer can still expire. */
const OPEN_PHASES: readonly Phase[] = ['OFFERED', 'IN_PROGRESS', 'DEFERRED', 'READY'];
export const isOpen = (phase: Phase): boolean => OPEN_PHASES.includes(phase);

export function statusOf(phase: Phase): OfferStatus {
  if (phase === 'IN_PROGRESS' || phase === 'DEFERRED') return 'OFFERED';
  return phase === 'EXPIRED' ? 'CANCELLED' : phase;
}

/** Nobody should collect a credential that has expired. */
export const collectableUntil = (end: number, validUntil: Date | undefined): Date =>
  new Date(Math.min(end, validUntil?.getTime() ?? Infinity));

const INVITATION = { codeHash: true, txCode: true, reference: true } as const;
export const SUBJECT_DATA = { claims: true, deferral: true, claimsKeptUntil: true } as const;

/**
 * Moves an offer on, if it is still in the phase that it was read in. The phase, its
 * event and `set` are one atomic write. Returns the offer as it then is, or undefined if another write won.
 */
export async function moveOffer(
  { outbox }: Issuer,
  offer: Offer,
  phase: Exclude<Phase, 'OFFERED'>,
  trace: Trace,
  set: Partial<Offer> = {},
  provided: Filter<Offer> = {},
): Promise<Offer | undefined> {
  const condition: Filter<Offer> = {
    ...provided,
    phase: offer.phase,
    ...(isOpen(offer.phase) && phase !== 'EXPIRED' && { expiresAt: { $gt: new Date() } }),
  };
  const erased = { ...INVITATION, ...(!set.claimsKeptUntil && SUBJECT_DATA) };
  const update = { $set: { ...set, phase }, ...(!isOpen(phase) && { $unset: erased }) };
  const change = {
    type: 'credential.status_changed',
    management_id: offer._id,
    status: statusOf(phase),
    phase,
  } as const;
  return (await outbox.update(offer._id, condition, update, change, trace))
    ? { ...offer, ...set, phase }
    : undefined;
}

/** Reads an offer. One whose time is up is expired first, so nobody ever sees it open. */
export async function findOffer(
  issuer: Issuer,
  field: keyof Issuer['offerBy'],
  key: string,
  trace: Trace,
): Promise<Offer | undefined> {
  const offer = await issuer.offerBy[field](key);
  if (!offer || !isOpen(offer.phase) || offer.expiresAt > new Date()) return offer;
  return (await moveOffer(issuer, offer, 'EXPIRED', trace)) ?? findOffer(issuer, field, key, trace);
}

export async function offerInPath(issuer: Issuer, req: Request, res: Response): Promise<Offer> {
  const offer = await findOffer(issuer, '_id', pathId(req), traceOf(res));
  if (!offer) throw notFound('credential', pathId(req));
  return offer;
}

const EXPIRY_BATCH = 100;

/** Erases the subject data of the offers and types that nobody has collected in time. */
export async function expireOffers(issuer: Issuer): Promise<void> {
  await issuer.offers.updateMany({ claimsKeptUntil: { $lte: new Date() } }, { $unset: SUBJECT_DATA });
  while (!issuer.stopping.aborted) {
    const due = { phase: { $in: OPEN_PHASES }, expiresAt: { $lte: new Date() } };
    const offers = await issuer.offers
      .find(due, { projection: { claims: 0 }, limit: EXPIRY_BATCH })
      .toArray();
    await Promise.all(offers.map((offer) => moveOffer(issuer, offer, 'EXPIRED', startTrace())));
    if (offers.length < EXPIRY_BATCH) return;
  }
}
