import type { KeyObject } from 'node:crypto';
import {
  decodeBase64url,
  decodeBase64urlJson,
  encodeBase64urlJson,
  FormatError,
  isArray,
  isObject,
  type JsonObject,
  quote,
} from '@svc-trust/encoding';
import { algorithmsFor, SIGNATURE_ALGORITHMS, type SignatureAlgorithm, verifyAs } from './algorithms';
import type { Signer } from './signers/signer';

/** A compact JWS that has been read but not verified. */
export interface Jwt {
  readonly header: JsonObject;
  readonly payload: JsonObject;
  readonly signedBytes: Buffer;
  readonly signature: Buffer;
}

/** `understood` are the extensions that the header may call critical. */
export function parseJwt(token: string, what: string, understood: readonly unknown[] = []): Jwt {
  const parts = token.split('.', 4);
  if (parts.length !== 3) throw new FormatError(`${what} is not a JWT: it needs three parts joined by dots`);
  const [encodedHeader, encodedPayload, encodedSignature] = parts as [string, string, string];
  const header = decodeBase64urlJson(encodedHeader, `the header of ${what}`);
  const payload = decodeBase64urlJson(encodedPayload, `the payload of ${what}`);
  if (!isObject(header) || !isObject(payload)) {
    throw new FormatError(`the header and payload of ${what} must be JSON objects`);
  }
  const { crit } = header;
  const isUnderstood = isArray(crit) && crit.length > 0 && crit.every((name) => understood.includes(name));
  if (crit !== undefined && !isUnderstood)
    throw new FormatError(`${what} has a "crit" header, which is not supported`);
  return {
    header,
    payload,
    signedBytes: Buffer.from(`${encodedHeader}.${encodedPayload}`),
    signature: decodeBase64url(encodedSignature, `the signature of ${what}`),
  };
}

/** The names under which we verify a signature. */
export const JWS_ALGORITHMS = [...SIGNATURE_ALGORITHMS, 'Ed25519'] as const;

/** Those for the kinds of key that `importPublicJwk` takes. */
export const PROOF_ALGORITHMS = ['ES256', 'EdDSA', 'Ed25519'] as const;

/** Maps a JOSE `alg` to an algorithm that we verify. RFC 9864 renamed EdDSA to Ed25519. */
export function signatureAlgorithm(alg: unknown): SignatureAlgorithm | undefined {
  return alg === 'Ed25519' ? 'EdDSA' : SIGNATURE_ALGORITHMS.find((name) => name === alg);
}

export function isSignedBy({ header: { alg }, signedBytes, signature }: Jwt, key: KeyObject): boolean {
  return verifyAs(signatureAlgorithm(alg) ?? alg, key, signedBytes, signature);
}

/** What shows of why a signature does not match, to go behind that message. Mostly nothing does. */
export function signatureHint({ header: { alg }, signature }: Jwt, key: KeyObject): string {
  const fitting = algorithmsFor(key);
  if (!fitting.some((name) => name === (signatureAlgorithm(alg) ?? alg)))
    return `: its alg is ${quote(alg)}, but the key is for ${fitting.join(' or ') || 'none that is verified'}`;
  if (signature.length === 64 || (alg !== 'ES256' && fitting[0] !== 'EdDSA')) return '';
  return signature[0] === 0x30 && signature[1] === signature.length - 2
    ? ': the signature is in DER, but a JWS needs r and s as 64 plain bytes'
    : `: the signature has ${signature.length} bytes, not 64`;
}

/** RFC 7515 section 4.1.9: a `typ` is a media type, so its case is free and "application/" may be left out. */
export function hasType({ header: { typ } }: Jwt, expected: string): boolean {
  return typeof typ === 'string' && typ.toLowerCase().replace(/^application\//, '') === expected;
}

export async function signJwt(header: JsonObject, payload: JsonObject, signer: Signer): Promise<string> {
  const signed = `${encodeBase64urlJson({ alg: signer.algorithm, ...header })}.${encodeBase64urlJson(payload)}`;
  return `${signed}.${(await signer.sign(Buffer.from(signed))).toString('base64url')}`;
}
