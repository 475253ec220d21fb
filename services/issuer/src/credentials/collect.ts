import { encryptJson } from '@svc-trust/crypto';
import { isArray, isObject, type JsonObject, quote } from '@svc-trust/encoding';
import { type Answered, ApiError, type Call, route } from '@svc-trust/http';
import { readWalletRequest, type WalletRequest } from '../encryption/exchange';
import { authenticateWallet } from '../grants/authenticate-wallet';
import type { Issuer } from '../issuer';
import type { Offer } from '../offers/store';
import { type Answer, answerOrder, isHeldBack } from './answer-order';
import { askForClaims, needsCallback } from './claims-callback';
import { checkNotDeferred, findDeferredOrder } from './defer';
import { checkNonces, provenKeys } from './key-proofs';
import {
  credentialRequest,
  credentialResponse,
  deferredRequest,
  deferredResponse,
  plainOrEncrypted,
} from './schemas';
import { checkCollectable, collectableType, denied, issuanceCount } from './uncollected';
import { WalletCall } from './wallet-call';

const ANSWERS = {
  200: { description: 'The credentials', body: plainOrEncrypted(credentialResponse) },
  202: { description: 'Not ready yet', body: plainOrEncrypted(deferredResponse) },
};

const invalid = (detail: string): ApiError => new ApiError(400, 'invalid_credential_request', detail);

export const collectCredential = route(
  {
    id: 'collectCredential',
    method: 'post',
    path: '/oid4vci/api/credential',
    summary: 'Collect the credential, or a batch with one for each key proof',
    security: 'wallet',
    body: plainOrEncrypted(credentialRequest),
    answers: ANSWERS,
  },
  async (issuer: Issuer, call) => {
    const { req, res } = call;
    const offer = await authenticateWallet(issuer, req, res, 'credential');
    const request = await readWalletRequest(issuer, req);
    checkCollectable(offer);
    const configurationId = configurationIdIn(request.body, offer);
    const type = collectableType(issuer, offer, configurationId);
    const wallet = new WalletCall(call);

    // All that can fail for a while comes before the nonce is used up, so that the wallet can send the same proofs again.
    const proofCount = proofCountIn(request.body, issuer.identity.metadata.batchSize);
    if (!isHeldBack(offer)) await wallet.reserveMemory(offer.claimsBytes ?? 0, proofCount);
    const { nonces, ...keys } = await provenKeys(issuer, request.body, type, wallet);
    const order = { configurationId, ...keys, sequence: issuanceCount(offer, configurationId) || undefined };
    const asksCallback = needsCallback(offer, order);
    if (asksCallback) {
      checkNotDeferred(issuer, offer, order);
      await checkNonces(nonces, (nonce) => issuer.nonces.isFresh('proof', nonce));
    }
    const fromCallback = asksCallback ? await askForClaims(issuer, offer, order, type, wallet) : undefined;
    await checkNonces(nonces, (nonce) => issuer.nonces.use('proof', nonce));

    // As in the drafts: Credo takes the nonce for the next type from this answer, and asks for no other.
    const hasMore = offer.configurationIds.some(
      (id) => id !== configurationId && issuanceCount(offer, id) <= (order.sequence ?? 0),
    );
    const nonce = hasMore ? await issuer.nonces.create('proof') : undefined;
    const answer = await answerOrder(issuer, offer, { order, fromCallback, call: wallet });
    return answerWallet(call, { ...answer, c_nonce: nonce }, request);
  },
);

async function answerWallet(
  call: Call<{ answers: typeof ANSWERS }>,
  answer: Answer,
  { recipient }: WalletRequest,
): Promise<Answered> {
  const isIssued = 'credentials' in answer;
  if (recipient)
    return call.answerText(isIssued ? 200 : 202, 'application/jwt', await encryptJson(answer, recipient));
  return isIssued ? call.answer(200, answer) : call.answer(202, answer);
}

const proofCountIn = ({ proofs }: JsonObject, batchSize: number): number =>
  isObject(proofs) && isArray(proofs.jwt) ? Math.min(proofs.jwt.length, batchSize) : 1;

/** Each of a grant's credential_identifiers is the id of its type. */
function configurationIdIn(
  { credential_configuration_id: id, format, credential_identifier: identifier }: JsonObject,
  { configurationIds, redeemed }: Offer,
): string {
  if (redeemed && identifier !== undefined) {
    const known = configurationIds.find((offered) => offered === identifier);
    if (known === undefined)
      throw new ApiError(
        400,
        'unknown_credential_identifier',
        `credential_identifier: ${quote(identifier)} did not come with the token`,
      );
    return known;
  }
  if (typeof id === 'string') return id;
  if (format !== undefined)
    throw invalid(
      'credential_configuration_id: is required; asking by format is of a draft of OpenID4VCI, and this issuer speaks 1.0',
    );
  if (identifier !== undefined && !configurationIds.some((offered) => offered === identifier))
    throw new ApiError(
      400,
      'unknown_credential_identifier',
      'credential_identifier: the token came with no credential_identifiers',
    );
  if (identifier !== undefined)
    throw invalid('credential_configuration_id: is required; the token came with no credential_identifiers');
  throw invalid('credential_configuration_id: is required');
}

export const collectDeferredCredential = route(
  {
    id: 'collectDeferredCredential',
    method: 'post',
    path: '/oid4vci/api/deferred_credential',
    summary: 'Collect a credential that was not ready',
    security: 'wallet',
    body: plainOrEncrypted(deferredRequest),
    answers: ANSWERS,
  },
  async (issuer: Issuer, call) => {
    const { req, res } = call;
    const offer = await authenticateWallet(issuer, req, res, 'deferred_credential');
    const request = await readWalletRequest(issuer, req);
    const { transaction_id: transactionId } = request.body;
    if (typeof transactionId !== 'string') throw invalid('transaction_id: is required');
    const { phase, deferral, issued } = offer;
    if (!deferral && !issued && phase !== 'IN_PROGRESS')
      throw denied(`the offer is ${phase}, and will not be issued`);

    const wallet = new WalletCall(call);
    const order = findDeferredOrder(issuer, offer, transactionId);
    if (!order) {
      throw new ApiError(
        400,
        'invalid_transaction_id',
        'transaction_id: it is unknown, or its credential has been collected',
      );
    }
    checkCollectable(offer);
    const type = collectableType(issuer, offer, order.configurationId);
    const fromCallback = needsCallback(offer, order)
      ? await askForClaims(issuer, offer, order, type, wallet)
      : undefined;
    const answer = await answerOrder(issuer, offer, { order, fromCallback, transactionId, call: wallet });
    return answerWallet(call, answer, request);
  },
);
