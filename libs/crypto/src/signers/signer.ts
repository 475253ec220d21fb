import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import { algorithmOf, type KeyAlgorithm } from '../keys/public-key';
import type { Certificate } from '../x509/certificate';

/** A private key, wherever it lives. Signatures have the fixed-width form that JWS uses. */
export interface Signer {
  readonly algorithm: KeyAlgorithm;
  readonly publicKey: KeyObject;
  sign(data: Buffer): Promise<Buffer>;
}

/** A signer and the verification method under which a DID publishes its key. */
export interface DidSigner {
  readonly did: string;
  readonly kid: string;
  readonly signer: Signer;
}

/** A signer and the certificates of its key: leaf first, without the root. */
export interface CertifiedSigner {
  readonly chain: readonly Certificate[];
  readonly signer: Signer;
}

export type AnySigner = DidSigner | CertifiedSigner;

/** How a JWS header names the key. */
export const keyHeader = (by: AnySigner): { kid: string } | { x5c: string[] } =>
  'chain' in by ? { x5c: by.chain.map(({ der }) => der.toString('base64')) } : { kid: by.kid };

const digestFor = (key: KeyObject): string | null => (key.asymmetricKeyType === 'ec' ? 'sha256' : null);

export function createKeySigner(key: KeyObject): Signer {
  return {
    algorithm: algorithmOf(key),
    publicKey: createPublicKey(key),
    sign: (data) => Promise.resolve(sign(digestFor(key), data, { key, dsaEncoding: 'ieee-p1363' })),
  };
}

export function generatePrivateKey(algorithm: KeyAlgorithm): KeyObject {
  // Generated as DER and read back: Node 20 can deadlock when it exports a generated KeyObject as a JWK
  // while the garbage collector frees the job that made it.
  const publicKeyEncoding = { type: 'spki', format: 'der' } as const;
  const privateKeyEncoding = { type: 'pkcs8', format: 'der' } as const;
  const { privateKey } =
    algorithm === 'ES256'
      ? generateKeyPairSync('ec', { namedCurve: 'P-256', publicKeyEncoding, privateKeyEncoding })
      : generateKeyPairSync('ed25519', { publicKeyEncoding, privateKeyEncoding });
  return createPrivateKey({ key: privateKey, ...privateKeyEncoding });
}
