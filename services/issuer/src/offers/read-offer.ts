import { sha256 } from '@svc-trust/crypto';
import { ApiError, route, traceOf } from '@svc-trust/http';
import { entriesOf, NEVER, X509 } from '@svc-trust/status-lists';
import { anyObject } from '@svc-trust/validation';
import type * as z from 'zod';
import type { Issuance } from '../credentials/issuance';
import type { Issuer } from '../issuer';
import { labelsOf } from './labels';
import { showOffer } from './offer-routes';
import { findOffer, offerInPath, statusOf } from './phases';
import {
  type changedStatus,
  credentialRecord,
  type credentialRow,
  CREDENTIALS,
  credentialState,
  type shownIssuance,
} from './schemas';
import { type Offer, placeOf, withOthers } from './store';

export function showStatus({ _id, phase }: Offer): z.output<typeof changedStatus> {
  return { id: _id, status: statusOf(phase), phase };
}

export function showRow({ cipher }: Issuer, offer: Offer): z.output<typeof credentialRow> {
  const { issued, validUntil = NEVER, endsAt = validUntil } = offer;
  const { reference = null, tags = [] } = labelsOf(cipher, offer);
  return {
    id: offer._id,
    status: statusOf(offer.phase),
    phase: offer.phase,
    metadata_credential_supported_id: offer.configurationIds,
    reference,
    tags,
    created_at: offer.createdAt,
    issued_at: issued?.at ?? null,
    expires_at: endsAt.getTime() === NEVER.getTime() ? null : endsAt,
    expired: issued !== undefined && endsAt <= new Date(),
  };
}

export const getStatus = route(
  {
    id: 'getStatus',
    method: 'get',
    path: `${CREDENTIALS}/:id/status`,
    summary: "Read a credential's status",
    answers: { 200: { description: 'The status', body: credentialState } },
  },
  async (issuer: Issuer, { req, res, answer }) => {
    const { phase } = await offerInPath(issuer, req, res);
    return answer(200, { status: statusOf(phase), phase });
  },
);

const showIssuance = ({ at, configurationId, count }: Issuance): z.output<typeof shownIssuance> => ({
  at,
  credential_configuration_id: configurationId,
  count,
});

export const getCredential = route(
  {
    id: 'getCredential',
    method: 'get',
    path: `${CREDENTIALS}/:id`,
    summary: 'Read what has become of an offer. It shows no claims and no codes',
    answers: { 200: { description: "The credential's record", body: credentialRecord } },
  },
  async (issuer: Issuer, { req, res, answer }) => {
    const offer = await offerInPath(issuer, req, res);
    const { issued, notification, signing } = offer;
    const lists = entriesOf(offer).map(({ url, indexes }) => ({
      uri: url,
      indexes,
      published: !offer.unpublished,
    }));
    return answer(200, {
      ...showRow(issuer, offer),
      credential_metadata: { deferred: offer.deferred, ...offer.typeLinks },
      issuer_did: signing.did === X509 ? '' : signing.did,
      offer_expires_at: offer.expiresAt,
      credential_valid_from: offer.validFrom ?? null,
      credential_valid_until: offer.validUntil ?? null,
      status_list: lists[0] ?? null,
      status_lists: lists,
      issued: issued ? showIssuance(issued) : null,
      issuances: withOthers(issued).map(showIssuance),
      notification: notification ?? null,
      credential_offers: [showOffer(issuer, offer)],
    });
  },
);

export const getOfferByReference = route(
  {
    id: 'getOfferByReference',
    method: 'get',
    path: '/oid4vci/api/credential_offer/:reference',
    summary: 'Read the offer behind a credential_offer_uri',
    answers: { 200: { description: 'The credential offer', body: anyObject } },
  },
  async (issuer: Issuer, { req, res, answer }) => {
    const offer = await findOffer(
      issuer,
      'reference.hash',
      sha256(String(req.params.reference)),
      traceOf(res),
    );
    if (offer?.phase !== 'OFFERED' || !offer.reference) {
      throw new ApiError(404, 'not_found', 'this credential offer is unknown, used, cancelled or expired');
    }
    return answer(200, issuer.cipher.decrypt(offer.reference.offer, placeOf(offer._id, 'reference')));
  },
);
