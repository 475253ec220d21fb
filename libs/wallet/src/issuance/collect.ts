import { setTimeout as sleep } from 'node:timers/promises';
import { createKeySigner, generatePrivateKey } from '@svc-trust/crypto';
import * as z from 'zod';
import { type HeldCredential, hold } from '../held-credential';
import type { TrustOptions } from '../trust';
import { checkCollected } from './check-issuer';
import { IssuanceSession, type SessionOptions } from './issuance-session';
import { readOffer } from './read-offer';

export interface CollectOptions extends SessionOptions, TrustOptions {
  /** The size of the batch. */
  count?: number;
}

const credentialResponse = z.union([
  z.object({ credentials: z.array(z.object({ credential: z.string() })).min(1) }),
  z.object({ transaction_id: z.string(), interval: z.number() }),
]);

/** Collects each type of an offer, on fresh keys. For a deferred offer it waits until that is ready. */
export async function collect(
  deeplink: string,
  { count, ...options }: CollectOptions = {},
): Promise<HeldCredential[]> {
  return collectAll(await IssuanceSession.start(await readOffer(deeplink, options), options), count);
}

export async function collectAll(session: IssuanceSession, count = 1): Promise<HeldCredential[]> {
  const held: HeldCredential[] = [];
  for (const id of session.offer.configurationIds) held.push(...(await collectType(session, id, count)));
  return held;
}

async function collectType(session: IssuanceSession, id: string, count: number): Promise<HeldCredential[]> {
  const { metadata } = session.offer;
  const keys = Array.from({ length: count }, () => generatePrivateKey('ES256'));
  const request = {
    credential_configuration_id: id,
    proofs: await session.proofsFor(id, keys.map(createKeySigner)),
  };
  let answer = credentialResponse.parse(await session.request(metadata.credential_endpoint, request));
  while ('transaction_id' in answer) {
    await sleep(answer.interval * 1000);
    answer = credentialResponse.parse(
      await session.request(metadata.deferred_credential_endpoint, { transaction_id: answer.transaction_id }),
    );
  }
  const held = answer.credentials.map(({ credential }) => hold(credential, keys));
  for (const one of held) await checkCollected(session.offer, id, one);
  return held;
}
