import { randomInt } from 'node:crypto';
import { randomToken, sha256 } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';
import type { Warnings } from '@svc-trust/validation';
import { hashTxCode, PRE_AUTHORIZED_GRANT } from '../grants/pre-authorized-code';
import type { Issuer } from '../issuer';
import { endpointUrl } from '../metadata/metadata';
import { type OfferRequest, TX_CODE_LENGTH } from './offer-request';
import { type Offer, placeOf } from './store';

type Secrets = Pick<Offer, 'codeHash' | 'txCode' | 'issuerStateHash' | 'holder' | 'reference'>;

interface OfferedGrant {
  grants: JsonObject;
  txCode?: string;
  secrets: Secrets;
}

export function checkGrant(
  { signIn, identity: { profile } }: Issuer,
  { grant, holder_subject: subject, tx_code: txCode }: OfferRequest,
  warnings: Warnings,
): void {
  if (grant !== 'authorization_code' && subject === undefined) {
    if (!grant && profile.needsPushedRequests)
      warnings
        .at('grant')
        .add('a wallet that keeps to HAIP may take only authorization_code; give a holder_subject');
    return;
  }
  if (grant === 'pre-authorized_code')
    throw invalidRequest(
      'holder_subject: nobody signs in for a pre-authorized code, so it cannot be checked',
    );
  if (subject === undefined)
    throw invalidRequest(
      'holder_subject: is required with the grant authorization_code; give the sub of the person',
    );
  if (txCode) throw invalidRequest('tx_code: only the grant pre-authorized_code has one');
  if (!signIn)
    throw invalidRequest('grant: authorization_code needs a sign-in, and OIDC_ISSUER_URL is not set');
}

function preAuthorized({ tx_code: asked }: OfferRequest): OfferedGrant {
  const code = randomToken();
  const prompt = asked && { input_mode: 'numeric', length: TX_CODE_LENGTH, ...asked };
  // A spreadsheet would drop a zero in front.
  const txCode = prompt && String(randomInt(10 ** (prompt.length - 1), 10 ** prompt.length));
  return {
    grants: { [PRE_AUTHORIZED_GRANT]: { 'pre-authorized_code': code, tx_code: prompt } },
    txCode,
    secrets: {
      codeHash: sha256(code),
      txCode: txCode === undefined ? undefined : { hash: hashTxCode(code, txCode), tries: 0 },
    },
  };
}

function afterSignIn({ cipher }: Issuer, id: string, sub: string): OfferedGrant {
  const state = randomToken();
  return {
    grants: { authorization_code: { issuer_state: state } },
    secrets: { issuerStateHash: sha256(state), holder: cipher.encrypt({ sub }, placeOf(id, 'holder')) },
  };
}

/** What the wallet gets, and what is stored of it. */
export function createInvitation(
  issuer: Issuer,
  id: string,
  configurationIds: string[],
  request: OfferRequest,
): { deeplink: string; txCode: string | undefined; secrets: Secrets } {
  const { settings, cipher, identity } = issuer;
  const { holder_subject: subject } = request;
  const { grants, txCode, secrets } =
    subject === undefined ? preAuthorized(request) : afterSignIn(issuer, id, subject);
  const offer: JsonObject = {
    credential_issuer: identity.url,
    credential_configuration_ids: configurationIds,
    grants,
  };
  const byReference = request.offer_by_reference ?? settings.OFFER_BY_REFERENCE;
  const reference = byReference && !identity.profile.hasPlainOffersOnly ? randomToken(24) : undefined;
  const query = reference
    ? `credential_offer_uri=${encodeURIComponent(endpointUrl(identity.url, `credential_offer/${reference}`))}`
    : `credential_offer=${encodeURIComponent(JSON.stringify(offer))}`;
  return {
    deeplink: `${settings.DEEPLINK_SCHEMA}://?${query}`,
    txCode,
    secrets: {
      ...secrets,
      reference:
        reference === undefined
          ? undefined
          : { hash: sha256(reference), offer: cipher.encrypt(offer, placeOf(id, 'reference')) },
    },
  };
}
