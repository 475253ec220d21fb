import type { CREDENTIAL_STATUSES } from '@svc-trust/events';
import { notFound, pathId, type Trace, traceOf } from '@svc-trust/http';
import type { Request, Response } from 'express';
import type { Filter } from 'mongodb';
import type { Issuer } from '../issuer';
import { withTypes } from '../types/offered-types';
import type { Offer, Phase } from './store';

export type OfferStatus = (typeof CREDENTIAL_STATUSES)[number];

/** The phases in which nothing has been issued yet, and the offer can still expire. */
export const OPEN_PHASES: readonly Phase[] = ['OFFERED', 'IN_PROGRESS', 'DEFERRED', 'READY'];
export const isOpen = (phase: Phase): boolean => OPEN_PHASES.includes(phase);

export const ISSUED_PHASES: readonly Phase[] = ['ISSUED', 'SUSPENDED'];
/** No move leads out of these. */
export const CLOSED_PHASES: readonly Phase[] = ['REVOKED', 'CANCELLED', 'EXPIRED'];
export const ALL_PHASES = [...OPEN_PHASES, ...ISSUED_PHASES, ...CLOSED_PHASES];

export function statusOf(phase: Phase): OfferStatus {
  if (phase === 'IN_PROGRESS' || phase === 'DEFERRED') return 'OFFERED';
  return phase === 'EXPIRED' ? 'CANCELLED' : phase;
}

/** Nobody should collect a credential that has expired. */
export const collectableUntil = (end: number, validUntil: Date | undefined): Date =>
  new Date(Math.min(end, validUntil?.getTime() ?? Infinity));

const INVITATION = { codeHash: true, issuerStateHash: true, txCode: true, reference: true } as const;
export const SUBJECT_DATA = { claims: true, deferral: true, person: true, claimsKeptUntil: true } as const;
export const RENEWAL = { renewal: true, holder: true } as const;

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
  const mayBeRenewed = offer.renewal && (phase === 'ISSUED' || phase === 'SUSPENDED');
  const erased = { ...INVITATION, ...(!set.claimsKeptUntil && SUBJECT_DATA), ...(!mayBeRenewed && RENEWAL) };
  const closedAt = CLOSED_PHASES.includes(phase) ? new Date() : undefined;
  const update = { $set: { ...set, phase, closedAt }, ...(!isOpen(phase) && { $unset: erased }) };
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
  if (!offer || offer.erasedAt) return undefined;
  if (!isOpen(offer.phase) || offer.expiresAt > new Date()) return withTypes(issuer, offer);
  return (await moveOffer(issuer, offer, 'EXPIRED', trace)) ?? findOffer(issuer, field, key, trace);
}

export async function offerInPath(issuer: Issuer, req: Request, res: Response): Promise<Offer> {
  const offer = await findOffer(issuer, '_id', pathId(req), traceOf(res));
  if (!offer) throw notFound('credential', pathId(req));
  return offer;
}
