// Subject data that comes as a JWT, as business systems of swiyu 4.x may send it.
import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { checkValidity, Refusal } from '@svc-trust/credentials';
import { isSignedBy, parseJwt } from '@svc-trust/crypto';
import { FormatError, isArray, isObject, type JsonObject, parseJsonObject } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';

export function subjectDataKeys(text: string): KeyObject[] {
  const { keys } = parseJsonObject(text, 'the value');
  if (!isArray(keys) || keys.length === 0) throw new FormatError('it needs "keys", an array of JWKs');
  return keys.map((jwk, index) => {
    try {
      if (isObject(jwk) && jwk.d === undefined)
        return createPublicKey({ key: jwk as JsonWebKey, format: 'jwk' });
    } catch {
      // Named below.
    }
    throw new FormatError(`keys[${index}] is not a public key`);
  });
}

/** The claims of the JWT, without those that describe the JWT itself. */
export function readSignedClaims(
  token: string,
  keys: readonly KeyObject[] | undefined,
  clockSkewSec: number,
): JsonObject {
  try {
    if (!keys)
      throw new FormatError('must be an object, not text; claims in a signed JWT need SUBJECT_DATA_JWKS');
    const jwt = parseJwt(token.trim(), 'the text');
    if (!keys.some((key) => isSignedBy(jwt, key)))
      throw new FormatError('the JWT is signed by no key of SUBJECT_DATA_JWKS');
    checkValidity(jwt.payload, 'the JWT', { now: () => new Date(), clockSkewSec });
    const { iss: _iss, iat: _iat, nbf: _nbf, exp: _exp, ...claims } = jwt.payload;
    return claims;
  } catch (error) {
    if (!(error instanceof FormatError || error instanceof Refusal)) throw error;
    throw invalidRequest(`credential_subject_data: ${error.message}`);
  }
}
