import { hash, randomBytes, timingSafeEqual } from 'node:crypto';

export function randomToken(bytes = 32): string {
  return randomBytes(bytes).toString('base64url');
}

/** SHA-256 in base64url. It is enough for the secrets that we hand out: they are random, not chosen. */
export function sha256(data: string | Buffer): string {
  return hash('sha256', data, 'base64url');
}

export function matchesHash(secret: string, knownHash: string): boolean {
  const [given, expected] = [Buffer.from(sha256(secret)), Buffer.from(knownHash)];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
