import { setTimeout as sleep } from 'node:timers/promises';
import { type Credential, readCredential } from '@svc-trust/credentials';
import {
  createKeySigner,
  exportPublicJwk,
  FormatError,
  generatePrivateKey,
  isObject,
  type Signer,
} from '@svc-trust/crypto';
import { z } from 'zod';
import { IssuanceSession, type SessionOptions } from './issuance-session';
import { readOffer } from './read-offer';

/** A credential and the key that it is bound to. */
export interface HeldCredential {
  token: string;
  credential: Credential;
  holder: Signer;
}

export interface CollectOptions extends SessionOptions {
  /** The size of the batch. */
  count?: number;
}

const credentialResponse = z.union([
  z.object({ credentials: z.array(z.object({ credential: z.string() })).min(1) }),
  z.object({ transaction_id: z.string(), interval: z.number() }),
]);

/** Collects an offer's first credential type, on fresh keys. For a deferred offer it waits until that is ready. */
export async function collect(
  deeplink: string,
  { count = 1, ...options }: CollectOptions = {},
): Promise<HeldCredential[]> {
  const session = await IssuanceSession.start(await readOffer(deeplink), options);
  const { metadata, configurationIds } = session.offer;
  const holders = Array.from({ length: count }, () => createKeySigner(generatePrivateKey('ES256')));
  const request = {
    credential_configuration_id: configurationIds[0],
    proofs: { jwt: await session.proveKeys(holders) },
  };
  let answer = credentialResponse.parse(await session.request(metadata.credential_endpoint, request));
  while ('transaction_id' in answer) {
    await sleep(answer.interval * 1000);
    answer = credentialResponse.parse(
      await session.request(metadata.deferred_credential_endpoint, { transaction_id: answer.transaction_id }),
    );
  }
  return answer.credentials.map(({ credential }) => hold(credential, holders));
}

export function hold(token: string, holders: readonly Signer[]): HeldCredential {
  const credential = readCredential(token, { algorithms: ['ES256', 'EdDSA'] });
  const { cnf } = credential.claims;
  const boundKey = isObject(cnf) && isObject(cnf.jwk) ? cnf.jwk.x : undefined;
  const holder = holders.find(({ publicKey }) => exportPublicJwk(publicKey).x === boundKey);
  if (!holder) throw new FormatError("the credential is bound to none of the wallet's keys");
  return { token, credential, holder };
}
