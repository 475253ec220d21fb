import { ApiError } from '@svc-trust/http';
import { entriesOf } from '@svc-trust/status-lists';
import { isOpen, type OfferStatus, statusOf } from './phases';
import type { Offer, Phase } from './store';

export class InvalidTransition extends ApiError {
  constructor(readonly reason: string) {
    super(400, 'invalid_transition', `credentialStatus: ${reason}`);
  }
}

type Move = Exclude<OfferStatus, 'OFFERED'>;

/** The moves that a business system may make. The wallet's steps and expiry make the others. */
const MOVES: Record<Phase, readonly Move[]> = {
  OFFERED: ['CANCELLED', 'REVOKED'],
  IN_PROGRESS: ['CANCELLED', 'REVOKED'],
  DEFERRED: ['READY', 'CANCELLED', 'REVOKED'],
  READY: ['CANCELLED', 'REVOKED'],
  ISSUED: ['SUSPENDED', 'REVOKED'],
  SUSPENDED: ['ISSUED', 'REVOKED'],
  REVOKED: [],
  CANCELLED: [],
  EXPIRED: [],
};

/** What keeps this offer from a move that its phase allows. */
function obstacleTo(status: OfferStatus, offer: Offer): string | undefined {
  const { phase, claimsBytes, statusEntries } = offer;
  if (status === 'READY' && !claimsBytes)
    return 'it has no claims yet; PATCH them to /management/api/credentials/<id>';
  if (isOpen(phase)) return undefined;
  if (!statusEntries) return 'it was issued without a status list';
  return status === 'SUSPENDED' && entriesOf(offer).some(({ bits }) => bits < 2)
    ? 'its status list has 1 bit, and suspension needs 2'
    : undefined;
}

export function checkMove(offer: Offer, status: OfferStatus): asserts status is Move {
  const allowed = MOVES[offer.phase].filter((move) => !obstacleTo(move, offer));
  if (allowed.some((move) => move === status)) return;
  let reason = MOVES[offer.phase].some((move) => move === status)
    ? `: ${String(obstacleTo(status, offer))}`
    : '';
  if (status === 'REVOKED' && statusOf(offer.phase) === 'CANCELLED' && offer.statusEntries)
    reason = ', but repeating CANCELLED revokes its entries';
  const detail = `the credential is ${offer.phase} and cannot become ${status}${reason}`;
  throw new InvalidTransition(`${detail}; allowed moves: ${allowed.join(', ') || 'none'}`);
}
