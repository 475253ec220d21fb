import { issueSdJwt, type StatusEntry, statusReference } from '@svc-trust/credentials';
import { createProof, type DidSigner, epochSeconds, isoSeconds } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';

export type StatementFormat = 'vc+sd-jwt' | 'ldp_vc';

export interface NewStatement {
  format: StatementFormat;
  type: string;
  subject: string;
  claims: JsonObject;
  issuedAt: Date;
  validFrom?: Date;
  validUntil?: Date;
  status: StatusEntry;
}

export function signTrustStatement(statement: NewStatement, anchor: DidSigner): Promise<string | JsonObject> {
  return statement.format === 'ldp_vc'
    ? signW3cStatement(statement, anchor)
    : signSdJwtStatement(statement, anchor);
}

function signSdJwtStatement(statement: NewStatement, anchor: DidSigner): Promise<string> {
  const { type, subject, claims, issuedAt, validFrom, validUntil, status } = statement;
  // A statement is public and has no holder who could choose, so nothing in it is a disclosure.
  const plain = {
    ...claims,
    vct: type,
    iss: anchor.did,
    sub: subject,
    iat: epochSeconds(issuedAt),
    nbf: validFrom && epochSeconds(validFrom),
    exp: validUntil && epochSeconds(validUntil),
    status: { status_list: statusReference(status) },
  };
  return issueSdJwt({ typ: 'vc+sd-jwt', plain, disclosable: {} }, anchor);
}

async function signW3cStatement(
  statement: NewStatement,
  { did, kid, signer }: DidSigner,
): Promise<JsonObject> {
  const { type, subject, claims, issuedAt, validFrom, validUntil, status } = statement;
  const context = { '@context': ['https://www.w3.org/ns/credentials/v2'] };
  const document = {
    ...context,
    type: ['VerifiableCredential', type],
    issuer: did,
    issuedAt: isoSeconds(issuedAt),
    ...(validFrom && { validFrom: isoSeconds(validFrom) }),
    ...(validUntil && { validUntil: isoSeconds(validUntil) }),
    credentialSubject: { ...claims, id: subject },
    credentialStatus: statusReference(status),
  };
  const fields = {
    ...context,
    created: document.issuedAt,
    verificationMethod: kid,
    proofPurpose: 'assertionMethod',
  };
  return { ...document, proof: await createProof(document, fields, signer) };
}
