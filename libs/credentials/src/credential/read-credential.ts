import { FormatError, quote, type SignatureAlgorithm, signatureAlgorithm } from '@svc-trust/crypto';
import { refuseAs } from '../errors';
import { applyDisclosures, type DisclosedClaims } from '../sd-jwt/disclosures';
import { parseSdJwt, type SdJwt } from '../sd-jwt/parse';
import { readTimes } from './validity';

/** Two names of one format: the second replaced the first. */
export const SD_JWT_VC_FORMATS = ['vc+sd-jwt', 'dc+sd-jwt'] as const;
export type SdJwtVcFormat = (typeof SD_JWT_VC_FORMATS)[number];

export const isSdJwtVcFormat = (name: unknown): name is SdJwtVcFormat =>
  SD_JWT_VC_FORMATS.some((format) => format === name);

// A holder could otherwise leave out the expiry or the status.
const NEVER_DISCLOSED = new Set<unknown>(['iss', 'nbf', 'exp', 'cnf', 'vct', 'vct#integrity', 'status']);

/** A well-formed SD-JWT VC. Its signature, times, key binding and status are not checked yet. */
export interface Credential extends DisclosedClaims {
  readonly sdJwt: SdJwt;
  readonly issuer: string;
  readonly vct: string;
  readonly algorithm: SignatureAlgorithm;
}

export interface ReadCredentialOptions {
  algorithms: readonly SignatureAlgorithm[];
  /** Names the issuer of a credential that has no `iss`. Without it, such a credential is malformed. */
  impliedIssuer?: (kid: unknown) => string | undefined;
}

export function readCredential(
  token: string,
  { algorithms, impliedIssuer }: ReadCredentialOptions,
): Credential {
  return refuseAs('malformed_credential', () => {
    const sdJwt = parseSdJwt(token);
    const { header, payload } = sdJwt.jwt;
    if (!isSdJwtVcFormat(header.typ)) {
      throw new FormatError(`its typ is ${quote(header.typ)}, not ${SD_JWT_VC_FORMATS.join(' or ')}`);
    }
    const algorithm = signatureAlgorithm(header.alg);
    if (!algorithm || !algorithms.includes(algorithm)) {
      throw new FormatError(`its alg is ${quote(header.alg)}, not ${algorithms.join(' or ')}`);
    }
    const disclosed = applyDisclosures(sdJwt);
    const hidden = disclosed.disclosures.find(({ location }) => NEVER_DISCLOSED.has(location[0]));
    if (hidden)
      throw new FormatError(`the claim ${quote(hidden.location.join('.'))} must not be a disclosure`);
    const { iss: issuer = impliedIssuer?.(header.kid), vct } = payload;
    if (typeof issuer !== 'string' || issuer === '') throw new FormatError('it has no iss');
    if (typeof vct !== 'string' || vct === '') throw new FormatError('it has no vct');
    readTimes(disclosed.claims, 'the credential');
    return { ...disclosed, sdJwt, issuer, vct, algorithm };
  });
}
