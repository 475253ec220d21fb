import { CREDENTIAL_STATUSES } from '@svc-trust/events';
import { ApiError, type QueryParameter, route, traceOf } from '@svc-trust/http';
import { entriesOf } from '@svc-trust/status-lists';
import { anyObject, Warnings } from '@svc-trust/validation';
import type { Request, Response } from 'express';
import { query as inQuery } from 'express-validator';
import type { Issuer } from '../issuer';
import { checkClaims } from './claims';
import { entryChangeFor, hasSameEntries } from './entry-change';
import { isOpen, moveOffer, offerInPath, type OfferStatus, statusOf } from './phases';
import { checkBatchFits } from './profile-rules';
import { showStatus } from './read-offer';
import { changedStatus, CREDENTIALS, credentialStatus } from './schemas';
import { type Offer, type Phase, placeOf } from './store';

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

const statusParameter: QueryParameter<OfferStatus> = {
  schema: credentialStatus,
  chain: (name) =>
    inQuery(name, `must be given once, as one of ${CREDENTIAL_STATUSES.join(', ')}`)
      .isString()
      .bail()
      .toUpperCase()
      .isIn([...CREDENTIAL_STATUSES]),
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

function checkMove(offer: Offer, status: OfferStatus): asserts status is Move {
  const allowed = MOVES[offer.phase].filter((move) => !obstacleTo(move, offer));
  if (allowed.some((move) => move === status)) return;
  let reason = MOVES[offer.phase].some((move) => move === status)
    ? `: ${String(obstacleTo(status, offer))}`
    : '';
  if (status === 'REVOKED' && statusOf(offer.phase) === 'CANCELLED' && offer.statusEntries)
    reason = ', but repeating CANCELLED revokes its entries';
  const detail = `credentialStatus: the credential is ${offer.phase} and cannot become ${status}${reason}`;
  throw new ApiError(400, 'invalid_transition', `${detail}; allowed moves: ${allowed.join(', ') || 'none'}`);
}

/** It changes nothing, unless the list does not show the status, as after a restore or an expiry. */
async function repeatStatus(issuer: Issuer, offer: Offer, status: OfferStatus): Promise<Offer | undefined> {
  const change = await entryChangeFor(issuer, offer, status);
  if (!change || offer.unpublished) return offer;
  const looks = entriesOf({ ...offer, ...change }).map((entries) =>
    issuer.publisher.needsRepeating(entries, change.unpublished.status),
  );
  if (!(await Promise.all(looks)).includes(true)) return offer;
  const { _id, phase } = offer;
  const { matchedCount } = await issuer.offers.updateOne(
    { _id, phase, ...hasSameEntries(offer) },
    { $set: change },
  );
  return matchedCount === 1 ? { ...offer, ...change } : undefined;
}

/** A change that another write overtakes is judged again on the offer as it then is. */
async function changeOffer(
  issuer: Issuer,
  req: Request,
  res: Response,
  change: (offer: Offer) => Promise<Offer | undefined>,
): Promise<Offer> {
  for (;;) {
    const changed = await change(await offerInPath(issuer, req, res));
    if (changed) return changed;
  }
}

export const changeStatus = route(
  {
    id: 'changeStatus',
    method: 'patch',
    path: `${CREDENTIALS}/:id/status`,
    summary: 'Cancel an offer, or suspend, reinstate or revoke a credential',
    query: { credentialStatus: statusParameter },
    answers: {
      200: { description: 'Stored and published', body: changedStatus },
      202: { description: 'Stored. Publishing goes on until it succeeds', body: changedStatus },
    },
  },
  async (issuer: Issuer, { req, res, query, answer }) => {
    const { credentialStatus: status } = await query();
    const offer = await changeOffer(issuer, req, res, async (before) => {
      if (status === statusOf(before.phase)) return repeatStatus(issuer, before, status);
      checkMove(before, status);
      return moveOffer(
        issuer,
        before,
        status,
        traceOf(res),
        await entryChangeFor(issuer, before, status),
        hasSameEntries(before),
      );
    });
    return answer((await issuer.publisher.publishInTime(offer)) ? 200 : 202, showStatus(offer));
  },
);

export const supplyClaims = route(
  {
    id: 'supplyClaims',
    method: 'patch',
    path: `${CREDENTIALS}/:id`,
    summary: 'Supply the claims of a deferred offer',
    body: anyObject,
    answers: { 200: { description: 'Ready for the wallet', body: changedStatus } },
  },
  async (issuer: Issuer, { req, res, body, answer }) => {
    const given = await body();
    let warnings = new Warnings();
    const offer = await changeOffer(issuer, req, res, async (before) => {
      const { _id, phase, configurationIds, typeLinks: links } = before;
      if (phase !== 'DEFERRED' && phase !== 'READY') {
        const detail = `claims are taken once the wallet has asked for a deferred credential (phase DEFERRED); this one is ${phase}`;
        throw new ApiError(400, 'invalid_transition', detail);
      }
      const types = new Map(
        [...issuer.identity.metadata.types].filter(([id]) => configurationIds.includes(id)),
      );
      warnings = new Warnings();
      checkClaims(given, { types, links }, 'the body', warnings);
      checkBatchFits(given, issuer.identity, 'the body');
      const claims = issuer.cipher.encrypt(given, placeOf(_id, 'claims'));
      if (phase === 'DEFERRED') return moveOffer(issuer, before, 'READY', traceOf(res), { claims });
      const { matchedCount } = await issuer.offers.updateOne({ _id, phase }, { $set: { claims } });
      return matchedCount === 1 ? before : undefined;
    });
    return answer(200, { ...showStatus(offer), warnings: warnings.forAnswer() });
  },
);
