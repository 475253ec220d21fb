import { matchesHash, randomToken, sha256 } from '@svc-trust/crypto';
import { ApiError, traceOf } from '@svc-trust/runtime';
import type { RequestHandler } from 'express';
import { answerWallet, readWalletRequest } from '../encryption/exchange';
import type { Issuer } from '../issuer';
import { moveOffer } from '../offers/phases';
import { placeOf } from '../offers/store';
import { authenticateWallet } from '../tokens/authenticate-wallet';
import { denied, issueCredentials, offeredConfiguration } from './issue';
import { provenKeys } from './key-proofs';

const POLL_INTERVAL_SEC = 10;

const invalid = (detail: string): ApiError => new ApiError(400, 'invalid_credential_request', detail);
const overtaken = (): ApiError => denied('the offer was collected, cancelled or expired in the meantime');

export function collectCredential(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const offer = await authenticateWallet(issuer, req, res, 'credential');
    const request = await readWalletRequest(issuer, req);
    if (offer.phase !== 'IN_PROGRESS')
      throw denied(`the offer is ${offer.phase}, so there is nothing to collect here`);
    const { credential_configuration_id: configurationId } = request.body;
    if (typeof configurationId !== 'string') throw invalid('credential_configuration_id: is required');
    const configuration = offeredConfiguration(issuer, offer, configurationId);
    const order = { configurationId, holderKeys: await provenKeys(issuer, request.body, configuration) };

    if (offer.deferred) {
      const transactionId = randomToken();
      const deferral = {
        transactionIdHash: sha256(transactionId),
        order: issuer.sealer.seal(order, placeOf(offer._id, 'deferral')),
      };
      if (!(await moveOffer(issuer, offer, 'DEFERRED', traceOf(res), { deferral }))) throw overtaken();
      return answerWallet(res, 202, { transaction_id: transactionId, interval: POLL_INTERVAL_SEC }, request);
    }
    const answer = await issueCredentials(issuer, offer, order, traceOf(res));
    if (!answer) throw overtaken();
    return answerWallet(res, 200, answer, request);
  };
}

export function collectDeferredCredential(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const offer = await authenticateWallet(issuer, req, res, 'deferred_credential');
    const request = await readWalletRequest(issuer, req);
    const { transaction_id: transactionId } = request.body;
    if (typeof transactionId !== 'string') throw invalid('transaction_id: is required');
    const { phase, deferral, issued } = offer;
    if (!deferral && !issued && phase !== 'IN_PROGRESS')
      throw denied(`the offer is ${phase}, and will not be issued`);
    if (!deferral || !matchesHash(transactionId, deferral.transactionIdHash)) {
      throw new ApiError(
        400,
        'invalid_transaction_id',
        'transaction_id: it is unknown, or its credential has been collected',
      );
    }

    const order = issuer.sealer.open(deferral.order, placeOf(offer._id, 'deferral'));
    // If the claims were replaced just now, the wallet's next try gets the new ones.
    const answer = phase === 'READY' ? await issueCredentials(issuer, offer, order, traceOf(res)) : undefined;
    if (answer) return answerWallet(res, 200, answer, request);
    return answerWallet(res, 202, { transaction_id: transactionId, interval: POLL_INTERVAL_SEC }, request);
  };
}
