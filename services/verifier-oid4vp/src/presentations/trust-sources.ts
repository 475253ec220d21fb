import { readBase64Certificate } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import {
  type CertificateAnchor,
  listedDids,
  trustedCertificates,
  type TrustSource,
  vouchedDids,
} from '@svc-trust/trust';
import type { VerificationRequest } from '@svc-trust/verifications';
import type { Verifier } from '../verifier';

/** The sources that a request names, with those first that need no network to say whom they trust. */
export function trustSourcesOf(request: VerificationRequest, verifier: Verifier): TrustSource[] {
  const { acceptedIssuerDids: dids, trustAnchors, acceptedIssuerUrls: urls = [] } = request;
  const { resolver, anchors, httpsIssuers } = verifier;
  return [
    dids.length > 0 && listedDids(dids, resolver),
    certificateSource(request, verifier),
    urls.length > 0 && httpsIssuers.listed(urls),
    trustAnchors.length > 0 && vouchedDids(trustAnchors, anchors, resolver),
  ].filter((source) => source !== false);
}

function certificateSource(
  { trustedCertificates: given = [], trustedLists: names = [] }: VerificationRequest,
  { trustedLists, revocations, registries }: Verifier,
): TrustSource | false {
  if (given.length + names.length === 0) return false;
  const anchors: CertificateAnchor[] = given.map((anchor) => ({
    ...anchor,
    certificate: readBase64Certificate(anchor.certificate, 'a trusted certificate'),
  }));
  const unusableLists: string[] = [];
  for (const name of names) {
    const list = trustedLists.get(name);
    const whyUnusable = list
      ? list.whyUnusable
      : `the trusted list ${quote(name)} is not in TRUSTED_LISTS_FILE`;
    if (whyUnusable) unusableLists.push(whyUnusable);
    anchors.push(...(list?.anchors ?? []));
  }
  return trustedCertificates({ anchors, unusableLists, revocations, now: () => registries.now() });
}
