import { sha256 } from '@svc-trust/crypto';
import { ApiError, traceOf } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import type { Issuance } from '../credentials/issuance';
import type { Issuer } from '../issuer';
import { findOffer, offerInPath, statusOf } from './phases';
import { type Offer, placeOf, withOthers } from './store';

export function showStatus({ _id, phase }: Offer): object {
  return { id: _id, status: statusOf(phase), phase };
}

export function getStatus(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const { phase } = await offerInPath(issuer, req, res);
    res.json({ status: statusOf(phase), phase });
  };
}

const showIssuance = ({ at, configurationId, count }: Issuance): object => ({
  at,
  credential_configuration_id: configurationId,
  count,
});

/** It never shows subject data, or a code with which the offer could be collected. */
export function getOffer(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const offer = await offerInPath(issuer, req, res);
    const { statusEntries: entries, issued, notification } = offer;
    res.json({
      ...showStatus(offer),
      metadata_credential_supported_id: offer.configurationIds,
      credential_metadata: { deferred: offer.deferred, ...offer.typeLinks },
      issuer_did: offer.signing.did,
      created_at: offer.createdAt,
      offer_expires_at: offer.expiresAt,
      credential_valid_from: offer.validFrom ?? null,
      credential_valid_until: offer.validUntil ?? null,
      status_list: entries
        ? { uri: entries.url, indexes: entries.indexes, published: !offer.unpublished }
        : null,
      issued: issued ? showIssuance(issued) : null,
      issuances: withOthers(issued).map(showIssuance),
      notification: notification ?? null,
    });
  };
}

export function serveOfferByReference(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const offer = await findOffer(
      issuer,
      'reference.hash',
      sha256(String(req.params.reference)),
      traceOf(res),
    );
    if (offer?.phase !== 'OFFERED' || !offer.reference) {
      throw new ApiError(404, 'not_found', 'this credential offer is unknown, used, cancelled or expired');
    }
    res.json(issuer.cipher.decrypt(offer.reference.offer, placeOf(offer._id, 'reference')));
  };
}
