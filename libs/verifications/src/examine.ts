import { documentWith, type Examination, examineExternalUrl, type Finding } from '@svc-trust/runtime';

export function examineWalletRoutes(
  examination: Examination,
  externalUrl: string,
  did: string,
): Promise<Finding> {
  return examineExternalUrl(examination, {
    routing: '/oid4vp to verifier-oid4vp, which has the same VERIFIER_DID,',
    ...documentWith(
      `${externalUrl}/oid4vp/api/openid-client-metadata.json`,
      'client_id',
      did,
      `decentralized_identifier:${did}`,
    ),
  });
}
