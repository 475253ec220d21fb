import { listedDids, type TrustSource, vouchedDids } from '@svc-trust/trust';
import type { VerificationRequest } from '@svc-trust/verifications';
import type { Verifier } from '../verifier';

/** The sources that a request names, with those first that need no network. */
export function trustSourcesOf(
  { acceptedIssuerDids, trustAnchors }: VerificationRequest,
  { resolver, anchors }: Pick<Verifier, 'resolver' | 'anchors'>,
): TrustSource[] {
  const sources: TrustSource[] = [];
  if (acceptedIssuerDids.length > 0) sources.push(listedDids(acceptedIssuerDids, resolver));
  if (trustAnchors.length > 0) sources.push(vouchedDids(trustAnchors, anchors, resolver));
  return sources;
}
