import { CREDENTIAL_STATUSES } from '@svc-trust/events';
import { ApiError, type QueryParameter, route, traceOf } from '@svc-trust/http';
import { anyObject, Warnings } from '@svc-trust/validation';
import type { Request, Response } from 'express';
import { query as inQuery } from 'express-validator';
import { typeOf } from '../credentials/uncollected';
import type { Issuer } from '../issuer';
import { checkClaims } from './claims';
import { entryChangeFor, hasSameEntries, repeatChange } from './entry-change';
import { checkMove } from './moves';
import { moveOffer, offerInPath, type OfferStatus, statusOf } from './phases';
import { checkBatchFits } from './profile-rules';
import { showStatus } from './read-offer';
import { changedStatus, CREDENTIALS, credentialStatus } from './schemas';
import { type Offer, placeOf } from './store';

const statusParameter: QueryParameter<OfferStatus> = {
  schema: credentialStatus,
  chain: (name) =>
    inQuery(name, `must be given once, as one of ${CREDENTIAL_STATUSES.join(', ')}`)
      .isString()
      .bail()
      .toUpperCase()
      .isIn([...CREDENTIAL_STATUSES]),
};

async function repeatStatus(issuer: Issuer, offer: Offer, status: OfferStatus): Promise<Offer | undefined> {
  const change = await entryChangeFor(issuer, offer, status);
  return repeatChange(issuer, offer, change, (entries, value) =>
    issuer.publisher.needsRepeating(entries, value),
  );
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
        configurationIds.flatMap((id) => {
          const type = typeOf(issuer, before, id);
          return type ? [[id, type] as const] : [];
        }),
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
