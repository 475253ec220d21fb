import { createHash, createPublicKey, randomBytes, sign, verify } from 'node:crypto';
import { createRequire } from 'node:module';
import { jest } from '@jest/globals';

// Callbacks for the libraries that we check against. They use node:crypto, and none of our own code.

const P1363 = { dsaEncoding: 'ieee-p1363' };

export const hasher = (data, algorithm) =>
  createHash(algorithm.replace('-', ''))
    .update(typeof data === 'string' ? data : Buffer.from(data))
    .digest();

export const signerOf = (key) => (data) =>
  sign('sha256', Buffer.from(data), { key, ...P1363 }).toString('base64url');

export const verifierOf = (jwk) => (data, signature) =>
  verify(
    'sha256',
    Buffer.from(data),
    { key: createPublicKey({ key: jwk, format: 'jwk' }), ...P1363 },
    Buffer.from(signature, 'base64url'),
  );

export const SD_JWT_CONFIG = {
  hasher,
  hashAlg: 'sha-256',
  signAlg: 'ES256',
  saltGenerator: () => randomBytes(16).toString('base64url'),
};

/** Reads a key from the last entry of a DID's log on a local registry. */
export async function publishedJwk(kid) {
  const [, , , host, ...path] = kid.split('#')[0].split(':');
  const log = await (await fetch(`http://${decodeURIComponent(host)}/${path.join('/')}/did.jsonl`)).text();
  const entry = JSON.parse(log.trim().split('\n').at(-1));
  return (entry.state ?? entry[3].value).verificationMethod.find(({ id }) => id === kid).publicKeyJwk;
}

export function auth0Mdl() {
  // The library uses pkijs 3 without saying so, and would find our pkijs 4. Its own dependency has the right one.
  const require = createRequire(import.meta.url);
  jest.doMock('pkijs', () => createRequire(require.resolve('cose-kit'))('pkijs'));
  // Apart, because its @peculiar/x509 would register itself in the same container as ours.
  let library;
  jest.isolateModules(() => (library = require('@auth0/mdl')));
  return library;
}
