import { quote } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import { isOpen } from '../offers/phases';
import { type Offer, withOthers } from '../offers/store';

// Every issuance and its entries stay in the offer's one document.
const MAX_ISSUANCES = 1000;

export const denied = (detail: string): ApiError => new ApiError(400, 'credential_request_denied', detail);

/** How often the type has been collected. */
export const issuanceCount = ({ issued }: Offer, id: string): number =>
  withOthers(issued).filter(({ configurationId }) => configurationId === id).length;

/** The ids of the types that have not been collected. */
export const uncollectedTypes = (offer: Offer): string[] =>
  offer.configurationIds.filter((id) => issuanceCount(offer, id) === 0);

/** The type as it was offered. A renewal gets it as it is now. */
export const typeOf = ({ identity }: Issuer, offer: Offer, id: string): CredentialType | undefined =>
  offer.types?.has(id) && issuanceCount(offer, id) === 0
    ? offer.types.get(id)
    : identity.metadata.types.get(id);

export const hasRenewableType = (issuer: Issuer, offer: Offer): boolean =>
  offer.configurationIds.some((id) => typeOf(issuer, offer, id)?.isRenewable);

/** Unless the offer is renewed, each of its types is collected once. */
export function checkCollectable(offer: Offer): void {
  if (offer.phase !== 'ISSUED' || !offer.renewal) checkNotErased(offer);
}

/** An offer reads ISSUED from its first type on, and keeps its claims for the others until the token ends. */
function checkNotErased(offer: Offer): void {
  const { phase, claimsKeptUntil, claimsBytes, person } = offer;
  const isKept =
    Boolean(claimsBytes ?? person) && claimsKeptUntil !== undefined && claimsKeptUntil > new Date();
  if (isOpen(phase) || (phase === 'ISSUED' && isKept)) return;
  const isLeft = phase === 'ISSUED' && uncollectedTypes(offer).length > 0;
  throw denied(
    isLeft
      ? 'the offer is ISSUED, and its claims for the other types are erased, because its time is up or its status changed'
      : `the offer is ${phase}, so there is nothing to collect here`,
  );
}

/** The type, if the wallet may collect it now. `sequence` is the count of its issuances that the wallet's order met. */
export function collectableType(
  issuer: Issuer,
  offer: Offer,
  id: string,
  sequence = issuanceCount(offer, id),
): CredentialType {
  const unknown = (reason: string): ApiError =>
    new ApiError(
      400,
      'unknown_credential_configuration',
      `credential_configuration_id: ${quote(id)} ${reason}`,
    );
  if (!offer.configurationIds.includes(id))
    throw unknown(`is not offered; the offer has ${quote(offer.configurationIds)}`);
  const type = typeOf(issuer, offer, id);
  if (!type) throw unknown("is offered, but has since been taken out of the issuer's metadata");
  const count = issuanceCount(offer, id);
  if (count === 0) {
    checkNotErased(offer);
    return type;
  }
  const collected = `the type ${quote(id)} has been collected already`;
  if (count !== sequence || !type.isRenewable || !offer.renewal) throw denied(collected);
  const issuances = withOthers(offer.issued);
  const withThisToken = issuances.slice(offer.access?.issuancesBefore);
  if (
    !issuer.identity.profile.allowsRetries &&
    withThisToken.some(({ configurationId }) => configurationId === id)
  )
    throw denied(`${collected} with this access token; the refresh token gets another`);
  if (issuances.length >= MAX_ISSUANCES)
    throw denied(`the credential has reached the limit of ${MAX_ISSUANCES} issuances; start anew`);
  return type;
}
