import { randomInt, randomUUID } from 'node:crypto';
import { randomToken, sha256 } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { emptyOutbox } from '@svc-trust/events';
import { IDEMPOTENCY_HEADER, route } from '@svc-trust/http';
import { Warnings } from '@svc-trust/validation';
import { hashTxCode, PRE_AUTHORIZED_GRANT } from '../grants/pre-authorized-code';
import type { Issuer } from '../issuer';
import { endpointUrl } from '../metadata/metadata';
import { reserveEntries } from '../status-lists/reserve-entries';
import type { Remember } from './idempotency';
import {
  checkOfferRequest,
  type OfferRequest,
  offerRequest,
  TX_CODE_LENGTH,
  typeLinksIn,
} from './offer-request';
import { collectableUntil } from './phases';
import { createdOffer, type CreatedOffer, CREDENTIALS } from './schemas';
import { type Offer, placeOf } from './store';

export const createOffer = route(
  {
    id: 'createOffer',
    method: 'post',
    path: CREDENTIALS,
    summary: 'Offer a credential. Show the deeplink to the person, as a link or a QR code',
    headers: IDEMPOTENCY_HEADER,
    body: offerRequest,
    answers: { 200: { description: 'The offer', body: createdOffer } },
  },
  async (issuer: Issuer, { req, body, answer }) => {
    const request = await body();
    return answer(
      200,
      await issuer.idempotency.once(req, request, (remember) => storeOffer(issuer, request, remember)),
    );
  },
);

async function storeOffer(issuer: Issuer, request: OfferRequest, remember: Remember): Promise<CreatedOffer> {
  const { settings, cipher } = issuer;
  const warnings = new Warnings();
  const claims = checkOfferRequest(request, issuer.identity.metadata, warnings);
  const configurationIds = [...new Set(request.metadata_credential_supported_id)];
  const signing = await issuer.identity.signers.credential.choose(request.configuration_override);
  const statusEntries = await reserveEntries(
    issuer.statusLists,
    request.status_lists ?? [],
    signing.did,
    configurationIds.length,
  );

  const _id = randomUUID();
  const { deeplink, txCode, secrets } = createInvitation(issuer, _id, configurationIds, request);
  const answer = {
    management_id: _id,
    offer_deeplink: deeplink,
    tx_code: txCode,
    warnings: warnings.forAnswer(),
  };
  const createdAt = new Date();
  const validUntil = request.credential_valid_until;
  const validitySec = request.offer_validity_seconds || settings.OFFER_VALIDITY_SEC;
  await issuer.insertOffer({
    _id,
    formatVersion: 1,
    phase: 'OFFERED',
    configurationIds,
    deferred: request.credential_metadata?.deferred ?? false,
    deferralSec: request.deferred_offer_validity_seconds || undefined,
    typeLinks: typeLinksIn(request),
    claims: claims && cipher.encrypt(claims, placeOf(_id, 'claims')),
    validFrom: request.credential_valid_from,
    validUntil,
    signing,
    statusEntries,
    ...secrets,
    idempotency: remember(_id, answer),
    createdAt,
    expiresAt: collectableUntil(createdAt.getTime() + validitySec * 1000, validUntil),
    ...emptyOutbox(),
  });
  return answer;
}

/** What the wallet gets, and what is stored of it. */
function createInvitation(
  { settings, cipher, identity }: Issuer,
  id: string,
  configurationIds: string[],
  request: OfferRequest,
): {
  deeplink: string;
  txCode: string | undefined;
  secrets: Pick<Offer, 'codeHash' | 'txCode' | 'reference'>;
} {
  const code = randomToken();
  const prompt = request.tx_code && { input_mode: 'numeric', length: TX_CODE_LENGTH, ...request.tx_code };
  const txCode = prompt && Array.from({ length: prompt.length }, () => randomInt(10)).join('');
  const offer: JsonObject = {
    credential_issuer: identity.url,
    credential_configuration_ids: configurationIds,
    grants: { [PRE_AUTHORIZED_GRANT]: { 'pre-authorized_code': code, tx_code: prompt } },
  };
  const reference = (request.offer_by_reference ?? settings.OFFER_BY_REFERENCE) ? randomToken(24) : undefined;
  const query = reference
    ? `credential_offer_uri=${encodeURIComponent(endpointUrl(identity.url, `credential_offer/${reference}`))}`
    : `credential_offer=${encodeURIComponent(JSON.stringify(offer))}`;
  return {
    deeplink: `${settings.DEEPLINK_SCHEMA}://?${query}`,
    txCode,
    secrets: {
      codeHash: sha256(code),
      txCode: txCode === undefined ? undefined : { hash: hashTxCode(code, txCode), tries: 0 },
      reference:
        reference === undefined
          ? undefined
          : { hash: sha256(reference), offer: cipher.encrypt(offer, placeOf(id, 'reference')) },
    },
  };
}
