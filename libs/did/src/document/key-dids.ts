import type { KeyObject } from 'node:crypto';
import { decodeMultikey, importVerificationJwk } from '@svc-trust/crypto';
import { decodeBase64urlJson, FormatError, isObject, quote } from '@svc-trust/encoding';
import { DidDocument } from './did-document';

/** A did:jwk or did:key spells out its one key, so nothing is fetched for it. */
export interface KeyDid {
  did: string;
  method: 'did:jwk' | 'did:key';
  /** The DID URL of the key. */
  kid: string;
  key: KeyObject;
}

/** Reads such a DID, with or without its fragment. Undefined for any other text. */
export function readKeyDid(didUrl: string): KeyDid | undefined {
  const [, method, id = '', fragment] = /^(did:jwk|did:key):([^#]*)(?:#(.*))?$/s.exec(didUrl) ?? [];
  if (method !== 'did:jwk' && method !== 'did:key') return undefined;
  const name = method === 'did:jwk' ? '0' : id;
  if (fragment !== undefined && fragment !== name)
    throw new FormatError(
      `the ${method} has only the key ${quote(`#${name}`)}, not ${quote(`#${fragment}`)}`,
    );
  const did = `${method}:${id}`;
  const key = method === 'did:jwk' ? signingKeyIn(id) : decodeMultikey(id, 'the did:key');
  return { did, method, kid: `${did}#${name}`, key };
}

function signingKeyIn(encoded: string): KeyObject {
  const jwk = decodeBase64urlJson(encoded, 'the did:jwk');
  if (isObject(jwk) && jwk.use === 'enc')
    throw new FormatError('the did:jwk is for encryption only (use: enc)');
  return importVerificationJwk(jwk, 'the did:jwk');
}

export function documentOfKeyDid({ did, kid, key }: KeyDid): DidDocument {
  return new DidDocument(did, {
    id: did,
    verificationMethod: [{ id: kid, publicKeyJwk: key.export({ format: 'jwk' }) }],
    assertionMethod: [kid],
    authentication: [kid],
  });
}
