import { hasType, type Jwt, readX5c, type SignatureAlgorithm, signatureAlgorithm } from '@svc-trust/crypto';
import { didOfKid } from '@svc-trust/did';
import { FormatError, isStringArray, quote } from '@svc-trust/encoding';
import type { Credential } from '../../credential/credential';
import { readTimes } from '../../credential/validity';
import { refuseAs } from '../../errors';
import { SD_JWT_VC_FORMATS } from '../names';
import { applyDisclosures, type DisclosedClaims } from './disclosures';
import { parseSdJwt, type SdJwt } from './parse';

// A holder could otherwise leave out the expiry or the status.
const NEVER_DISCLOSED = new Set<unknown>([
  'iss',
  'nbf',
  'exp',
  'cnf',
  'vct',
  'vct#integrity',
  'aka_vcts',
  'status',
]);

/** A well-formed SD-JWT VC. Its signature, times, key binding and status are not checked yet. */
export interface SdJwtVc extends DisclosedClaims, Omit<Credential, keyof DisclosedClaims> {
  readonly sdJwt: SdJwt;
}

export interface ReadCredentialOptions {
  algorithms: readonly SignatureAlgorithm[];
}

export function readCredential(token: string, { algorithms }: ReadCredentialOptions): SdJwtVc {
  return refuseAs('malformed_credential', () => {
    const sdJwt = parseSdJwt(token);
    const { header, payload } = sdJwt.jwt;
    if (!SD_JWT_VC_FORMATS.some((format) => hasType(sdJwt.jwt, format))) {
      throw new FormatError(`its typ is ${quote(header.typ)}, not ${SD_JWT_VC_FORMATS.join(' or ')}`);
    }
    const algorithm = signatureAlgorithm(header.alg);
    if (!algorithm || !algorithms.includes(algorithm)) {
      throw new FormatError(
        `its alg is ${quote(header.alg)}, not ${algorithms.join(' or ')}${algorithm ? '; the verifier can allow it in sd-jwt_alg_values' : ''}`,
      );
    }
    const disclosed = applyDisclosures(sdJwt);
    const hidden = disclosed.disclosures.find(({ location }) => NEVER_DISCLOSED.has(location[0]));
    if (hidden)
      throw new FormatError(`the claim ${quote(hidden.location.join('.'))} must not be a disclosure`);
    const issuer = issuerOf(sdJwt.jwt);
    const { vct, aka_vcts: otherTypes = [] } = payload;
    if (typeof vct !== 'string' || vct === '') throw new FormatError('it has no vct');
    if (!isStringArray(otherTypes)) throw new FormatError('its aka_vcts must be an array of strings');
    readTimes(disclosed.claims, 'the credential');
    // Queries and results name the issuer in one way, however the credential does.
    disclosed.claims.iss = disclosed.indexedClaims.iss = issuer;
    return { ...disclosed, sdJwt, issuer, type: vct, otherTypes, algorithm };
  });
}

/** `iss` is optional in SD-JWT VC, where the header names the issuer. */
function issuerOf({ header, payload: { iss = didOfKid(header.kid) } }: Jwt): string {
  if (typeof iss === 'string' && iss !== '') return iss;
  if (iss !== undefined) throw new FormatError(`its iss ${quote(iss)} names no issuer`);
  const [signer] = readX5c(header.x5c);
  if (signer) return signer.subject;
  throw new FormatError(
    `it has no iss and no x5c, and its kid ${quote(header.kid)} does not start with a DID that would name the issuer`,
  );
}
