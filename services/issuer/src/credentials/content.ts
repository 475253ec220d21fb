import type { JsonObject } from '@svc-trust/encoding';
import type { Issuer } from '../issuer';
import type { StoredLabels } from '../offers/labels';
import { type Offer, placeOf } from '../offers/store';

/** What goes into the credentials of one issuance. It comes from the offer, or from the claims callback. */
export interface Content extends Pick<
  Offer,
  'validFrom' | 'validUntil' | 'typeLinks' | 'signing' | 'statusListUrls'
> {
  subject: JsonObject;
  /** The offer's stored claims, if they are the source. They must still be there when the issuance is recorded. */
  claims?: Offer['claims'];
  /** From the claims callback. */
  newLabels?: StoredLabels;
}

/** Undefined if the claims have been erased since the offer was read. */
export async function contentOf({ offers, cipher }: Issuer, offer: Offer): Promise<Content | undefined> {
  const { _id } = offer;
  const claims = offer.claims ?? (await offers.findOne({ _id }, { projection: { claims: 1 } }))?.claims;
  return claims && { ...offer, claims, subject: cipher.decrypt(claims, placeOf(_id, 'claims')) };
}
