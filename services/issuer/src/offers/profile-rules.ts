// What an offer may not ask for, because the profile's wallets could not collect it.
import type { JsonObject } from '@svc-trust/encoding';
import { type ApiError, invalidRequest } from '@svc-trust/http';
import { batchSizeFor } from '../credentials/wallet-call';
import type { IssuerIdentity } from '../issuer';
import type { Profile } from '../profiles';
import type { OfferRequest } from './offer-request';

// The stored form is encrypted, and in base64.
const storedSizeOf = (claims: JsonObject): number =>
  100 + (Buffer.byteLength(JSON.stringify(claims)) * 4) / 3;

const contradiction = (field: string, { name }: Profile, rule: string): ApiError =>
  invalidRequest(`${field}: under ISSUER_PROFILE=${name}, ${rule}`);

export function checkPlainOffer(request: OfferRequest, profile: Profile): void {
  if (!profile.hasPlainOffersOnly) return;
  if (request.tx_code) throw contradiction('tx_code', profile, 'wallets cannot ask for a code');
  if (request.offer_by_reference)
    throw contradiction('offer_by_reference', profile, 'wallets take an offer only by value');
  if (request.grant === 'authorization_code' || request.holder_subject !== undefined)
    throw contradiction(request.grant ? 'grant' : 'holder_subject', profile, 'wallets cannot sign anyone in');
}

export function checkOwnDid(
  { configuration_override: override }: OfferRequest,
  { profile, signers }: IssuerIdentity,
): void {
  const own = signers.did?.credential.configured.did;
  if (profile.signsWithOwnDid && (override?.issuer_did ?? own) !== own)
    throw contradiction(
      'configuration_override.issuer_did',
      profile,
      'a credential must have the DID that signs the metadata, which is ISSUER_ID; run an issuer for each DID',
    );
}

export function checkBatchFits(
  claims: JsonObject,
  { profile, metadata }: IssuerIdentity,
  field: string,
): void {
  if (!profile.issuesWholeBatches) return;
  const fitting = batchSizeFor(storedSizeOf(claims), metadata.batchSize);
  if (fitting < metadata.batchSize)
    throw contradiction(
      field,
      profile,
      `a batch is never cut short, and only ${fitting} credentials of this size fit into one; lower batch_size, or send less`,
    );
}
