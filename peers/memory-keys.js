import {
  createCipheriv,
  createPrivateKey,
  createPublicKey,
  diffieHellman,
  generateKeyPairSync,
  hash,
  randomBytes,
  randomUUID,
  sign,
  verify,
} from 'node:crypto';

/** @import { JsonWebKey, KeyObject } from 'node:crypto' */

const JWS = { dsaEncoding: 'ieee-p1363' };
const IMPORTED_KEYS_KEPT = 16;

/** @type {(value: number) => Buffer} */
const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');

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
    // Read back from PEM: Node 20 can deadlock when it exports a generated key as a JWK.
    const privateKey = createPrivateKey(
      generateKeyPairSync('ec', { namedCurve: 'P-256', privateKeyEncoding: { type: 'pkcs8', format: 'pem' } })
        .privateKey,
    );
    const publicJwk = { ...createPublicKey(privateKey).export({ format: 'jwk' }), kid: keyId };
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
    return verify(publicJwk.kty === 'EC' ? 'sha256' : null, data, { key, ...JWS }, signature)
      ? { verified: true, publicJwk }
      : { verified: false };
  };

  /** @type {(context: unknown, options: { keyId: string }) => Promise<boolean>} */
  deleteKey = async (_context, { keyId }) => this.#own.delete(keyId);

  /** ECDH-ES with AES-GCM, by RFC 7518 section 4.6. @type {(context: unknown, options: any) => Promise<object>} */
  encrypt = async (_context, { key: { keyAgreement }, encryption: { algorithm, aad }, data }) => {
    const { keyId, externalPublicJwk, apu = [], apv = [] } = keyAgreement;
    const secret = diffieHellman({
      privateKey: this.#own.get(keyId).privateKey,
      publicKey: createPublicKey({ key: externalPublicJwk, format: 'jwk' }),
    });
    const bits = Number(algorithm.slice(1, 4));
    const parties = [algorithm, apu, apv]
      .map((part) => Buffer.from(part))
      .flatMap((part) => [uint32(part.length), part]);
    const derived = hash('sha256', Buffer.concat([uint32(1), secret, ...parties, uint32(bits)]), 'buffer');
    const iv = randomBytes(12);
    const cipher = createCipheriv(`aes-${bits}-gcm`, derived.subarray(0, bits / 8), iv).setAAD(aad);
    return { encrypted: Buffer.concat([cipher.update(data), cipher.final()]), iv, tag: cipher.getAuthTag() };
  };

  /** @type {(context: unknown, options: { length: number }) => Uint8Array} */
  randomBytes = (_context, { length }) => new Uint8Array(randomBytes(length));
}
