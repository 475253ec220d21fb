import { randomToken, sha256 } from '@svc-trust/crypto';
import { openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import type { Application, Subscriptions } from '../applications/store';
import type { Config } from '../config';

/** Its `_id` is the hash of the token. */
export interface Token extends StoredDocument {
  kind: 'access' | 'refresh';
  /** New credentials change the application's customer key, which ends every token made before. */
  customerKey: string;
  subscriptions: Subscriptions;
  expiresAt: Date;
}

export function openTokens(db: Db): Promise<Collection<Token>> {
  return openCollection(db, 'registry_tokens', [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }]);
}

export async function mintTokens(
  tokens: Collection<Token>,
  { customerKey, subscriptions }: Application,
  { ACCESS_TOKEN_TTL_SEC, REFRESH_TOKEN_TTL_SEC }: Config,
): Promise<{ accessToken: string; refreshToken: string }> {
  const [accessToken, refreshToken] = [randomToken(), randomToken()];
  const stored = (token: string, kind: Token['kind'], seconds: number): Token => ({
    _id: sha256(token),
    formatVersion: 1,
    kind,
    customerKey,
    subscriptions,
    expiresAt: new Date(Date.now() + seconds * 1000),
  });
  await tokens.insertMany([
    stored(accessToken, 'access', ACCESS_TOKEN_TTL_SEC),
    stored(refreshToken, 'refresh', REFRESH_TOKEN_TTL_SEC),
  ]);
  return { accessToken, refreshToken };
}
