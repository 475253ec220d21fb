import { checkExternalUrl, type DoctorContext, documentWith, type Finding } from '@svc-trust/service';

export function checkWalletRoutes(
  context: DoctorContext,
  externalUrl: string,
  name: string,
): Promise<Finding> {
  return checkExternalUrl(context, {
    routing: '/oid4vp to verifier-oid4vp, which has the same VERIFIER_DID,',
    ...documentWith(
      `${externalUrl}/oid4vp/api/openid-client-metadata.json`,
      'client_id',
      name,
      // The metadata file may give any name. Only another DID shows that another verifier answers.
      (clientId) => [undefined, name].includes(/(?<=^|:)did:.*/.exec(clientId)?.[0]),
    ),
  });
}
