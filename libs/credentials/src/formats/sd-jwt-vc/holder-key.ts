// The ways in which `cnf` names the holder's key: RFC 7800, and `jkt` of RFC 9449.
import type { KeyObject } from 'node:crypto';
import { importVerificationJwk, thumbprintOf } from '@svc-trust/crypto';
import {
  didOfKid,
  DidResolutionError,
  type DidResolver,
  type Fetch,
  FetchError,
  type Instant,
  readKeyDid,
  textOf,
} from '@svc-trust/did';
import { FormatError, isArray, isObject, type JsonObject, parseJsonObject, quote } from '@svc-trust/encoding';
import { Refusal } from '../../errors';
import type { SdJwt } from './parse';

const WHAT = "the holder key in the credential's cnf";
const MAX_KEY_SET_BYTES = 64 * 1024;

/** The key, where no network is needed. Of a thumbprint, `header`, that of the key binding JWT, must show the key. */
export function readHolderKey(cnf: JsonObject, header: JsonObject = {}): KeyObject {
  if (holdsJwk(cnf)) return importVerificationJwk(cnf.jwk ?? cnf, WHAT);
  const { kid, jku, jkt = kid } = cnf;
  const keyDid = typeof kid === 'string' ? readKeyDid(kid) : undefined;
  if (keyDid) return keyDid.key;
  if (jku !== undefined || didOfKid(kid))
    throw new FormatError(`${WHAT} must be fetched from ${quote(jku ?? kid)}`);
  if (jkt === undefined)
    throw new FormatError(`the credential's cnf has ${quote(Object.keys(cnf))}, but no jwk, kid, jku or jkt`);
  const key =
    header.jwk === undefined
      ? undefined
      : importVerificationJwk(header.jwk, 'the jwk of the key binding JWT');
  if (key && thumbprintOf(key) === jkt) return key;
  throw new FormatError(
    `${WHAT}, ${quote(jkt)}, is no DID URL, nor the thumbprint of a jwk in the header of the key binding JWT`,
  );
}

const holdsJwk = (cnf: JsonObject): boolean => (cnf.jwk ?? cnf.kty ?? null) !== null;

/**
 * The key, if it is in a DID document or a key set; otherwise undefined. Call it only once a trusted issuer's
 * signature has been checked, so that the address is that issuer's word.
 */
export async function fetchHolderKey(
  { jwt: { payload }, keyBindingToken }: SdJwt,
  sources: { resolver: DidResolver; fetch: Fetch },
  askedAt: Instant,
): Promise<KeyObject | undefined> {
  const { cnf } = payload;
  if (keyBindingToken === undefined || !isObject(cnf) || holdsJwk(cnf)) return undefined;
  const { kid, jku } = cnf;
  try {
    if (typeof jku === 'string') return await fetchFromKeySet(jku, kid, sources.fetch);
    const did = didOfKid(kid);
    if (!did || typeof kid !== 'string') return undefined;
    const purposes = ['authentication', 'assertionMethod'] as const;
    return (await sources.resolver.resolveFor(did, kid, askedAt, purposes)).key(kid, purposes);
  } catch (error) {
    if (error instanceof FormatError || error instanceof FetchError || error instanceof DidResolutionError)
      throw new Refusal('holder_binding_mismatch', `${WHAT} cannot be read: ${error.message}`);
    throw error;
  }
}

async function fetchFromKeySet(url: string, kid: unknown, fetch: Fetch): Promise<KeyObject> {
  const what = `the key set ${quote(url)}`;
  const { keys } = parseJsonObject(textOf(await fetch(url, { maxBytes: MAX_KEY_SET_BYTES }), url), what);
  const named = (isArray(keys) ? keys : []).filter(
    (key) => kid === undefined || (isObject(key) && key.kid === kid),
  );
  if (named.length !== 1)
    throw new FormatError(`${what} has ${named.length} keys that fit the kid ${quote(kid)}`);
  return importVerificationJwk(named[0], `the key in ${what}`);
}
