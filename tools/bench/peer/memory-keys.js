import { createPublicKey, generateKeyPairSync, randomBytes, randomUUID, sign, verify } from 'node:crypto';

/** @import { JsonWebKey, KeyObject } from 'node:crypto' */

const JWS = { dsaEncoding: 'ieee-p1363' };
const IMPORTED_KEYS_KEPT = 16;

/** A key management backend for Credo on node:crypto, the cheapest that Node has. */
export class MemoryKeys {
  backend = 'memory';
  /** @type {Map<string, { privateKey: KeyObject, publicJwk: JsonWebKey }>} */
  #own = new Map();
  /** The issuer's key is used again and again, so it stays in here. @type {Map<string, KeyObject>} */
  #imported = new Map();

  /** @returns {boolean} */
  isOperationSupported() {
    return true;
  }

  /** @type {(context: unknown, options: { keyId?: string }) => Promise<{ keyId: string, publicJwk: JsonWebKey }>} */
  createKey = async (_context, { keyId = randomUUID() }) => {
    const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const publicJwk = { ...publicKey.export({ format: 'jwk' }), kid: keyId };
    this.#own.set(keyId, { privateKey, publicJwk });
    return { keyId, publicJwk };
  };

  /** @type {(context: unknown, keyId: string) => Promise<JsonWebKey | null>} */
  getPublicKey = async (_context, keyId) => this.#own.get(keyId)?.publicJwk ?? null;

  /** @type {(context: unknown, options: { keyId: string, data: Uint8Array }) => Promise<{ signature: Uint8Array }>} */
  sign = async (_context, { keyId, data }) => ({
    signature: new Uint8Array(sign('sha256', data, { key: this.#own.get(keyId).privateKey, ...JWS })),
  });

  /** @type {(context: unknown, options: { key: { publicJwk: JsonWebKey }, data: Uint8Array, signature: Uint8Array }) => Promise<object>} */
  verify = async (_context, { key: { publicJwk }, data, signature }) => {
    const point = `${publicJwk.x} ${publicJwk.y}`;
    const key = this.#imported.get(point) ?? createPublicKey({ key: publicJwk, format: 'jwk' });
    this.#imported.delete(point);
    this.#imported.set(point, key);
    if (this.#imported.size > IMPORTED_KEYS_KEPT) this.#imported.delete(this.#imported.keys().next().value);
    return verify('sha256', data, { key, ...JWS }, signature)
      ? { verified: true, publicJwk }
      : { verified: false };
  };

  /** @type {(context: unknown, options: { length: number }) => Uint8Array} */
  randomBytes = (_context, { length }) => new Uint8Array(randomBytes(length));
}
