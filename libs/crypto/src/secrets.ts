import { hash, randomBytes, timingSafeEqual } from 'node:crypto';

// A call to the generator costs as much as a thousand of its bytes. Each byte is handed out once.
const POOL_BYTES = 4096;
let pool = Buffer.alloc(0);
let used = 0;

export function takeRandomBytes(count: number): Buffer {
  if (used + count > pool.length) [pool, used] = [randomBytes(Math.max(POOL_BYTES, count)), 0];
  return pool.subarray(used, (used += count));
}

export function randomToken(bytes = 32): string {
  return takeRandomBytes(bytes).toString('base64url');
}

/** SHA-256 in base64url. It is enough for the secrets that we hand out: they are random, not chosen. */
export function sha256(data: string | Buffer): string {
  return hash('sha256', data, 'base64url');
}

export function matchesHash(secret: string, knownHash: string): boolean {
  const [given, expected] = [Buffer.from(sha256(secret)), Buffer.from(knownHash)];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
