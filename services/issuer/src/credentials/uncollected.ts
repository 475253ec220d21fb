import { quote } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import { isOpen } from '../offers/phases';
import { type Offer, withOthers } from '../offers/store';

export const denied = (detail: string): ApiError => new ApiError(400, 'credential_request_denied', detail);

/** The ids of the types that have not been collected. */
export function uncollectedTypes({ configurationIds, issued }: Offer): string[] {
  const issuances = withOthers(issued);
  return configurationIds.filter((id) => !issuances.some(({ configurationId }) => configurationId === id));
}

/** An offer reads ISSUED from its first type on, and keeps its claims for the others until the token ends. */
export function checkCollectable(offer: Offer): void {
  const { phase, claimsKeptUntil, claimsBytes } = offer;
  if (isOpen(phase) || (phase === 'ISSUED' && claimsBytes && claimsKeptUntil && claimsKeptUntil > new Date()))
    return;
  const isLeft = phase === 'ISSUED' && uncollectedTypes(offer).length > 0;
  throw denied(
    isLeft
      ? 'the offer is ISSUED, and its claims for the other types are erased, because its time is up or its status changed'
      : `the offer is ${phase}, so there is nothing to collect here`,
  );
}

/** The type, if the wallet may still collect it. */
export function uncollectedType(
  { identity: { metadata } }: Issuer,
  offer: Offer,
  id: string,
): CredentialType {
  const unknown = (reason: string): ApiError =>
    new ApiError(
      400,
      'unknown_credential_configuration',
      `credential_configuration_id: ${quote(id)} ${reason}`,
    );
  if (!offer.configurationIds.includes(id))
    throw unknown(`is not offered; the offer has ${quote(offer.configurationIds)}`);
  const type = metadata.types.get(id);
  if (!type) throw unknown("is offered, but has since been taken out of the issuer's metadata");
  if (!uncollectedTypes(offer).includes(id)) throw denied(`the type ${quote(id)} has been collected already`);
  return type;
}
