import { randomUUID } from 'node:crypto';
import { quote } from '@svc-trust/encoding';
import { emptyOutbox } from '@svc-trust/events';
import { IDEMPOTENCY_HEADER, route } from '@svc-trust/http';
import { NEVER } from '@svc-trust/status-lists';
import { Warnings } from '@svc-trust/validation';
import type { Issuer } from '../issuer';
import { reserveEntries } from '../status-lists/reserve-entries';
import { versionsOf } from '../types/offered-types';
import type { Remember } from './idempotency';
import { checkGrant, createInvitation } from './invitation';
import { storedLabels } from './labels';
import { checkOfferRequest, type OfferRequest, offerRequest, termsIn } from './offer-request';
import { collectableUntil } from './phases';
import { checkPlainOffer } from './profile-rules';
import { createdOffer, type CreatedOffer, CREDENTIALS } from './schemas';
import { placeOf } from './store';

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
    const created = await issuer.idempotency.once(req, request, (remember) =>
      storeOffer(issuer, request, remember),
    );
    // An answer that an earlier release has remembered lacks it.
    return answer(200, { ...created, offer_id: created.management_id });
  },
);

/** All that can be checked without taking a status entry. */
export async function checkOffer(
  issuer: Issuer,
  request: OfferRequest,
  warnings: Warnings,
): Promise<ReturnType<typeof checkOfferRequest> & { terms: Awaited<ReturnType<typeof termsIn>> }> {
  await issuer.types.refreshFor(request.metadata_credential_supported_id);
  checkPlainOffer(request, issuer.identity.profile);
  checkGrant(issuer, request, warnings);
  if (!request.status_lists?.length) warnOfIrrevocable(issuer, request, warnings);
  const { types, claims } = checkOfferRequest(request, issuer, warnings);
  if (issuer.identity.profile.hasPlainOffersOnly && types.size > 1)
    warnings
      .at('metadata_credential_supported_id')
      .add('these wallets collect only the first type of an offer');
  return { types, claims, terms: await termsIn(request, types, issuer.identity) };
}

async function storeOffer(issuer: Issuer, request: OfferRequest, remember: Remember): Promise<CreatedOffer> {
  const { settings, cipher } = issuer;
  const warnings = new Warnings();
  const { types, claims, terms } = await checkOffer(issuer, request, warnings);
  const configurationIds = [...types.keys()];
  const entries = await reserveEntries(issuer, types, terms, warnings);

  const _id = randomUUID();
  const { deeplink, txCode, secrets } = createInvitation(issuer, _id, configurationIds, request);
  const answer = {
    management_id: _id,
    offer_id: _id,
    offer_deeplink: deeplink,
    tx_code: txCode,
    warnings: warnings.forAnswer(),
  };
  const createdAt = new Date();
  const validitySec = request.offer_validity_seconds || settings.OFFER_VALIDITY_SEC;
  await issuer.insertOffer({
    _id,
    formatVersion: 1,
    phase: 'OFFERED',
    configurationIds,
    typeVersions: versionsOf(types),
    ...storedLabels(cipher, _id, request),
    deferred: request.credential_metadata?.deferred ?? false,
    deferralSec: request.deferred_offer_validity_seconds || undefined,
    claims: claims && cipher.encrypt(claims, placeOf(_id, 'claims')),
    ...terms,
    ...entries,
    ...secrets,
    idempotency: remember(_id, answer),
    createdAt,
    expiresAt: collectableUntil(createdAt.getTime() + validitySec * 1000, terms.validUntil),
    endsAt: terms.validUntil ?? NEVER,
    ...emptyOutbox(),
  });
  return answer;
}

function warnOfIrrevocable({ identity }: Issuer, request: OfferRequest, warnings: Warnings): void {
  const offered = request.metadata_credential_supported_id;
  const ids = offered.filter((id) => !identity.metadata.types.get(id)?.isRevocable);
  const which = ids.length < offered.length ? ` of the type ${quote(ids)}` : '';
  if (ids.length > 0)
    warnings
      .at('status_lists')
      .add(`the offer names no status list, so its credential${which} can never be revoked`);
}
