import type { JsonObject } from '@svc-trust/encoding';
import { admissionOf } from '@svc-trust/http';
import { IDENTITY, ISSUANCE_RIGHT } from '@svc-trust/trust';
import { statementsOf } from '@svc-trust/trust-registry';
import type { Request } from 'express';
import type { Issuer } from '../issuer';

/** The metadata with the valid statements about the DID. They take the place of any that the file has. */
export async function withTrustStatements(
  { identity, ownStatements }: Issuer,
  req: Request,
): Promise<JsonObject> {
  const { metadata, signers } = identity;
  const did = signers.did?.credential.configured.did;
  if (!ownStatements || !did) return metadata.document;
  const reading = await admissionOf(req).dependingOn(req, 'the trust registry', () =>
    ownStatements.about(did),
  );
  const rights = statementsOf(reading, ISSUANCE_RIGHT);
  const configurations = [...metadata.listed].map(([id, { name, signer, published }]) => {
    const right = rights.find(({ claims }) => signer === 'did' && claims.can_issue.vct === name);
    return [id, { ...published, protected_issuance_authorization_trust_statement: right?.token }] as const;
  });
  return {
    ...metadata.document,
    credential_issuer_identity_trust_statement: statementsOf(reading, IDENTITY)[0]?.token,
    credential_configurations_supported: Object.fromEntries(configurations),
  };
}
