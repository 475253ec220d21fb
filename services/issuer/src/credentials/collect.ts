import { encryptJson } from '@svc-trust/crypto';
import { isArray, isObject, type JsonObject } from '@svc-trust/encoding';
import { type Answered, ApiError, type Call, route, type Trace } from '@svc-trust/http';
import { readWalletRequest, type WalletRequest } from '../encryption/exchange';
import { authenticateWallet } from '../grants/authenticate-wallet';
import type { Issuer } from '../issuer';
import { findOffer } from '../offers/phases';
import type { Offer, Order } from '../offers/store';
import { checkNotDeferred, deferOrder, findDeferredOrder } from './defer';
import { issueCredentials } from './issue';
import { provenKeys } from './key-proofs';
import {
  credentialRequest,
  credentialResponse,
  type CredentialResponse,
  deferredRequest,
  deferredResponse,
  type DeferredResponse,
  plainOrEncrypted,
} from './schemas';
import { checkCollectable, denied, uncollectedType, uncollectedTypes } from './uncollected';
import { WalletCall } from './wallet-call';

const POLL_INTERVAL_SEC = 10;

const ANSWERS = {
  200: { description: 'The credentials', body: plainOrEncrypted(credentialResponse) },
  202: { description: 'Not ready yet', body: plainOrEncrypted(deferredResponse) },
};
type Answer = CredentialResponse | DeferredResponse;

const invalid = (detail: string): ApiError => new ApiError(400, 'invalid_credential_request', detail);
const pending = (transactionId: string): DeferredResponse => ({
  transaction_id: transactionId,
  interval: POLL_INTERVAL_SEC,
});
const isHeldBack = ({ deferred, phase }: Offer): boolean =>
  deferred && (phase === 'IN_PROGRESS' || phase === 'DEFERRED');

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
    const configurationId = configurationIdIn(request.body);
    const type = uncollectedType(issuer, offer, configurationId);
    const wallet = new WalletCall(call);
    // Before the nonce is used up, so that a wallet that is shed can send the same proofs again.
    if (!isHeldBack(offer))
      await wallet.makeRoom(offer, proofCountIn(request.body, issuer.identity.metadata.batchSize));
    const order = { configurationId, ...(await provenKeys(issuer, request.body, type)) };
    // As in the drafts: Credo takes the nonce for the next type from this answer, and asks for no other.
    const nonce = uncollectedTypes(offer).length > 1 ? await issuer.nonces.create('proof') : undefined;

    const answer = await untilDecided(issuer, offer, wallet.trace, (current) =>
      answerOrder(issuer, current, order, wallet),
    );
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
  wallet: WalletCall,
): Promise<Answer | undefined> {
  checkNotDeferred(issuer, offer, order.configurationId);
  if (!isHeldBack(offer)) return issueCredentials(issuer, offer, order, wallet);
  wallet.checkStillWaiting();
  const transactionId = await deferOrder(issuer, offer, order, wallet.trace);
  return transactionId === undefined ? undefined : pending(transactionId);
}

/** A wallet may ask for several types at once. An attempt that another write overtakes is judged again. */
async function untilDecided(
  issuer: Issuer,
  first: Offer,
  trace: Trace,
  attempt: (offer: Offer) => Promise<Answer | undefined>,
): Promise<Answer> {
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
    if (!order || !uncollectedTypes(offer).includes(order.configurationId)) {
      throw new ApiError(
        400,
        'invalid_transaction_id',
        'transaction_id: it is unknown, or its credential has been collected',
      );
    }
    if (isHeldBack(offer)) return answerWallet(call, pending(transactionId), request);
    const answer = await untilDecided(issuer, offer, wallet.trace, (current) =>
      issueCredentials(issuer, current, order, wallet),
    );
    return answerWallet(call, answer, request);
  },
);
