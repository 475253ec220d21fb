import { createPublicKey } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { signStatusListToken } from '@svc-trust/credentials';
import { createKeySigner, epochSeconds, generatePrivateKey } from '@svc-trust/crypto';
import { createLog, WEBVH } from '@svc-trust/did';
import { LOOPBACK } from '@svc-trust/stack';
import { listWith } from './credentials';
import type { VerifierUnderTest } from './flows';
import { sdJwts } from './sd-jwts';

/** A swiyu-verifier that someone has started. docs/performance.md has the settings that point it at the benchmark. */
export interface RunningSwiyu {
  url: string;
  pid: number;
  postgresPid: number;
}

const PORT = 8431;
// swiyu-verifier takes https URLs only, and its URL_REWRITE_MAPPING turns this one into loopback.
const REGISTRY = 'https://registry.bench.example';
// It sends its webhooks every two seconds.
const QUIET_MS = 2500;

export interface SwiyuUnderTest extends VerifierUnderTest {
  /** Resolves when it has stopped sending webhooks, with the number that it has sent so far. */
  settle(): Promise<number>;
}

/** Plays the registry and the business system for it. Their CPU is not counted, though that of our own registry is. */
export async function hostSwiyu({ url }: RunningSwiyu): Promise<SwiyuUnderTest> {
  // New paths in each run, because it caches an issuer's keys for an hour.
  const [didPath, listPath] = [`/did/${Date.now()}/did.jsonl`, `/list/${Date.now()}.jwt`];
  const key = generatePrivateKey('ES256');
  const { did, line } = await createLog({
    url: REGISTRY + didPath,
    method: WEBVH,
    keys: { authentication: [], assertionMethod: [{ name: 'key', key: createPublicKey(key) }] },
    signer: createKeySigner(generatePrivateKey('EdDSA')),
    now: new Date(),
  });
  const issuer = { did, kid: `${did}#key`, signer: createKeySigner(key) };
  const iat = epochSeconds(new Date());
  const claims = { sub: REGISTRY + listPath, iat, exp: iat + 86_400 };
  const files = new Map([
    [didPath, line],
    [listPath, await signStatusListToken(listWith(0.01), claims, issuer)],
  ]);

  let webhooks = 0;
  const server = createServer((req, res) => {
    if (req.method === 'POST') webhooks++;
    req.resume().on('end', () => res.end(files.get(req.url ?? '')));
  });
  await once(server.listen(PORT, LOOPBACK).unref(), 'listening');
  return {
    managementUrl: url,
    headers: {},
    walletHeaders: { 'swiyu-api-version': '2' },
    credentials: sdJwts(issuer, claims.sub),
    async settle() {
      for (let before = -1; before !== webhooks;) {
        before = webhooks;
        await sleep(QUIET_MS);
      }
      return webhooks;
    },
  };
}
