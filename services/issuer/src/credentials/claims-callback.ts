// Asks the business system for claims that no offer holds.
import { randomUUID } from 'node:crypto';
import { type FetchAnswer, FetchError } from '@svc-trust/did';
import { decodeUtf8, FormatError, messageOf, parseJsonObject } from '@svc-trust/encoding';
import { webhookHeaders } from '@svc-trust/events';
import { ApiError, MAX_BODY_BYTES, trustedPolicy, unavailable } from '@svc-trust/http';
import { validate, Warnings } from '@svc-trust/validation';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import { labelsOf, storedLabels } from '../offers/labels';
import { checkOfferRequest, offerRequest, termsIn } from '../offers/offer-request';
import { type Offer, type Order, placeOf } from '../offers/store';
import { checkLists } from '../status-lists/reserve-entries';
import type { Content } from './content';
import { denied } from './uncollected';
import type { WalletCall } from './wallet-call';

export type CallbackAnswer = 'deferred' | { content: Content; bytes: number };

/** A business system may also give deferred claims by PATCH, and then it is not asked again. */
export const needsCallback = ({ isWalletInitiated, claimsBytes }: Offer, { sequence }: Order): boolean =>
  Boolean(sequence) || (isWalletInitiated === true && !claimsBytes);

/** It changes nothing. The wallet learns only that it may try again; the log has the cause. */
export async function askForClaims(
  issuer: Issuer,
  offer: Offer,
  order: Order,
  type: CredentialType,
  call: WalletCall,
): Promise<CallbackAnswer> {
  const failed = (error: unknown, refusedStatus?: number): never => {
    const isTheirs = error instanceof FetchError || error instanceof FormatError;
    if (!isTheirs && !(error instanceof ApiError && error.status === refusedStatus)) throw error;
    throw unavailable(
      'the claims callback gave no usable answer',
      new Error(`for ${offer._id}: ${messageOf(error)}`),
    );
  };
  const answer = await call
    .dependingOn('the claims callback', () => post(issuer, offer, order, call))
    .catch(failed);
  if (answer.status === 403) throw denied('the issuer does not give this credential to this person');
  return answer.status === 202
    ? 'deferred'
    : readAnswer(issuer, offer, order, type, answer, call).catch((error: unknown) => failed(error, 400));
}

function post(
  { settings, cipher, outbound }: Issuer,
  { _id, person, holder, labels }: Offer,
  { configurationId, sequence }: Order,
  { trace }: WalletCall,
): Promise<FetchAnswer> {
  const { CLAIMS_CALLBACK_URL: url, CLAIMS_CALLBACK_SECRET: secret = settings.WEBHOOK_SECRET } = settings;
  if (!url || !secret) throw denied('the issuer no longer has a claims callback');
  const body = JSON.stringify({
    reason: sequence ? 'renewal' : 'issuance',
    type: configurationId,
    id_token_claims: person
      ? cipher.decrypt(person, placeOf(_id, 'person'))
      : holder && cipher.decrypt(holder, placeOf(_id, 'holder')),
    management_id: _id,
    ...labelsOf(cipher, { _id, labels }),
  });
  return outbound.fetchUnder(trustedPolicy)(url, {
    method: 'POST',
    headers: webhookHeaders({ id: randomUUID(), at: new Date(), body, trace }, [secret]),
    body,
    maxBytes: MAX_BODY_BYTES,
    timeoutMs: settings.CLAIMS_CALLBACK_TIMEOUT_SEC * 1000,
  });
}

/** The answer has an offer's fields, and passes an offer's checks. */
async function readAnswer(
  issuer: Issuer,
  offer: Offer,
  { configurationId }: Order,
  type: CredentialType,
  { status, body }: FetchAnswer,
  { trace }: WalletCall,
): Promise<CallbackAnswer> {
  if (status !== 200) throw new FormatError(`it answered ${status}, and not 200, 202 or 403`);
  const given = parseJsonObject(decodeUtf8(body, 'its answer'), 'its answer');
  if (!('credential_subject_data' in given || 'credential_metadata' in given))
    throw new FormatError('its answer has no credential_subject_data; put the claims there');
  const request = validate(
    offerRequest,
    { ...given, metadata_credential_supported_id: [configurationId] },
    'its answer',
  );
  if (request.credential_metadata?.deferred) return 'deferred';
  const warnings = new Warnings();
  const types = new Map([[configurationId, type]]);
  const { claims: subject = {} } = checkOfferRequest(request, issuer, warnings, types);
  const terms = await termsIn(request, types, issuer.identity);
  if (terms.statusListUrls) await checkLists(issuer, [type], terms, warnings);
  for (const warning of warnings.all)
    issuer.log.warn("the claims callback's answer is doubtful", {
      warning,
      managementId: offer._id,
      ...trace,
    });
  // A renewal is signed and listed as the issuance before it, unless the answer says otherwise.
  const signing = request.configuration_override ? terms.signing : offer.signing;
  const statusListUrls = terms.statusListUrls ?? offer.statusListUrls;
  const had = labelsOf(issuer.cipher, offer);
  const newLabels = storedLabels(issuer.cipher, offer._id, {
    reference: request.reference ?? had.reference,
    tags: request.tags?.length ? request.tags : had.tags,
  });
  return { content: { ...terms, signing, statusListUrls, subject, newLabels }, bytes: body.length };
}
