import type { JsonObject } from '@svc-trust/encoding';
import { ApiError, type Trace, traceOf } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import { answerWallet, readWalletRequest } from '../encryption/exchange';
import { authenticateWallet } from '../grants/authenticate-wallet';
import type { Issuer } from '../issuer';
import { findOffer } from '../offers/phases';
import type { Offer, Order } from '../offers/store';
import { checkNotDeferred, deferOrder, findDeferredOrder } from './defer';
import { issueCredentials } from './issue';
import { provenKeys } from './key-proofs';
import { checkCollectable, denied, uncollectedType, uncollectedTypes } from './uncollected';

const POLL_INTERVAL_SEC = 10;

const invalid = (detail: string): ApiError => new ApiError(400, 'invalid_credential_request', detail);
const pending = (transactionId: string): JsonObject => ({
  transaction_id: transactionId,
  interval: POLL_INTERVAL_SEC,
});
const isHeldBack = ({ deferred, phase }: Offer): boolean =>
  deferred && (phase === 'IN_PROGRESS' || phase === 'DEFERRED');

export function collectCredential(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const offer = await authenticateWallet(issuer, req, res, 'credential');
    const request = await readWalletRequest(issuer, req);
    checkCollectable(offer);
    const configurationId = configurationIdIn(request.body);
    const type = uncollectedType(issuer, offer, configurationId);
    const order = { configurationId, ...(await provenKeys(issuer, request.body, type)) };
    // As in the drafts: Credo takes the nonce for the next type from this answer, and asks for no other.
    const nonce = uncollectedTypes(offer).length > 1 ? await issuer.nonces.create('proof') : undefined;

    const trace = traceOf(res);
    const answer = await untilDecided(issuer, offer, trace, (current) =>
      answerOrder(issuer, current, order, trace),
    );
    return answerWallet(res, answer.credentials ? 200 : 202, { ...answer, c_nonce: nonce }, request);
  };
}

function configurationIdIn({
  credential_configuration_id: id,
  format,
  credential_identifier: identifier,
}: JsonObject): string {
  if (typeof id === 'string') return id;
  if (format !== undefined)
    throw invalid(
      'credential_configuration_id: is required; asking by format is of a draft of OpenID4VCI, and this issuer speaks 1.0',
    );
  if (identifier !== undefined)
    throw invalid('credential_configuration_id: is required; the token came with no credential_identifiers');
  throw invalid('credential_configuration_id: is required');
}

async function answerOrder(
  issuer: Issuer,
  offer: Offer,
  order: Order,
  trace: Trace,
): Promise<JsonObject | undefined> {
  checkNotDeferred(issuer, offer, order.configurationId);
  if (!isHeldBack(offer)) return issueCredentials(issuer, offer, order, trace);
  const transactionId = await deferOrder(issuer, offer, order, trace);
  return transactionId === undefined ? undefined : pending(transactionId);
}

/** A wallet may ask for several types at once. An attempt that another write overtakes is judged again. */
async function untilDecided(
  issuer: Issuer,
  first: Offer,
  trace: Trace,
  attempt: (offer: Offer) => Promise<JsonObject | undefined>,
): Promise<JsonObject> {
  for (
    let offer: Offer | undefined = first;
    offer;
    offer = await findOffer(issuer, '_id', first._id, trace)
  ) {
    checkCollectable(offer);
    const answer = await attempt(offer);
    if (answer) return answer;
  }
  throw denied('the offer is gone');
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

    const trace = traceOf(res);
    const order = findDeferredOrder(issuer, offer, transactionId);
    if (!order || !uncollectedTypes(offer).includes(order.configurationId)) {
      throw new ApiError(
        400,
        'invalid_transaction_id',
        'transaction_id: it is unknown, or its credential has been collected',
      );
    }
    if (isHeldBack(offer)) return answerWallet(res, 202, pending(transactionId), request);
    const answer = await untilDecided(issuer, offer, trace, (current) =>
      issueCredentials(issuer, current, order, trace),
    );
    return answerWallet(res, 200, answer, request);
  };
}
