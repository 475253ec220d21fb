import {
  readCredential,
  type Signed,
  signedJwt,
  type TimeClaims,
  verifiedOnce,
} from '@svc-trust/credentials';
import { isProofValid } from '@svc-trust/crypto';
import { FormatError, isArray, isObject, type JsonObject, quote } from '@svc-trust/encoding';

export const STATEMENT_TYPE = /^TrustStatement[A-Za-z][A-Za-z0-9]*V[1-9]\d*$/;
export const METADATA_STATEMENT = 'TrustStatementMetadataV1';
export const ISSUANCE_STATEMENT = 'TrustStatementIssuanceV1';
export const VERIFICATION_STATEMENT = 'TrustStatementVerificationV1';

/** A trust statement in either representation. Its signature, times and status are not checked yet. */
export interface TrustStatement extends Signed {
  readonly type: string;
  readonly issuer: unknown;
  readonly subject: unknown;
  readonly claims: JsonObject;
  readonly times: TimeClaims;
  /** In the shape of an SD-JWT VC's `status` claim. */
  readonly status: unknown;
}

export function readTrustStatement(item: unknown): TrustStatement {
  if (typeof item !== 'string' && !isObject(item))
    throw new FormatError('a trust statement is an SD-JWT VC string or a W3C credential object');
  const statement = typeof item === 'string' ? readSdJwtStatement(item) : readW3cStatement(item);
  if (statement.times.iat === undefined)
    throw new FormatError(`it has no ${typeof item === 'string' ? 'iat' : 'issuedAt'}`);
  if (statement.type === METADATA_STATEMENT && !isObject(statement.claims.orgName))
    throw new FormatError(`it is a ${METADATA_STATEMENT} with no orgName`);
  return statement;
}

function readSdJwtStatement(token: string): TrustStatement {
  const { sdJwt, issuer, type: vct, claims } = readCredential(token, { algorithms: ['ES256'] });
  return {
    ...signedJwt(sdJwt.jwt),
    type: vct,
    issuer,
    subject: claims.sub,
    claims,
    times: claims,
    status: claims.status,
  };
}

function readW3cStatement({ proof, ...document }: JsonObject): TrustStatement {
  const { issuer, credentialSubject: claims, credentialStatus } = document;
  const types = isArray(document.type) ? document.type : [];
  const type = types.find((name) => typeof name === 'string' && STATEMENT_TYPE.test(name));
  if (typeof type !== 'string' || !types.includes('VerifiableCredential')) {
    throw new FormatError('its type must hold VerifiableCredential and a statement type');
  }
  if (!isObject(claims)) throw new FormatError('it has no credentialSubject');
  if (!isObject(proof) || proof.proofPurpose !== 'assertionMethod') {
    throw new FormatError('it needs one proof, with the purpose assertionMethod');
  }
  return {
    ...verifiedOnce(proof.verificationMethod, (key) => isProofValid(document, proof, key)),
    type,
    issuer: isObject(issuer) ? issuer.id : issuer,
    subject: claims.id,
    claims,
    times: {
      iat: secondsOf(document.issuedAt),
      nbf: secondsOf(document.validFrom),
      exp: secondsOf(document.validUntil),
    },
    status: credentialStatus === undefined ? undefined : { status_list: credentialStatus },
  };
}

function secondsOf(time: unknown): number | undefined {
  if (time === undefined) return undefined;
  const milliseconds = typeof time === 'string' && /(Z|[+-]\d\d:\d\d)$/.test(time) ? Date.parse(time) : NaN;
  if (Number.isNaN(milliseconds)) throw new FormatError(`${quote(time)} is not a time with a zone`);
  return milliseconds / 1000;
}
