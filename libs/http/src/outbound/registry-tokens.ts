import { setTimeout as sleep } from 'node:timers/promises';
import { type Encrypted, sha256, type StorageCipher } from '@svc-trust/crypto';
import type { Fetch, FetchAnswer } from '@svc-trust/did';
import {
  type EncryptedField,
  insertedUnlessPresent,
  openCollection,
  type StoredDocument,
} from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import { FORM_MEDIA_TYPE } from '../body';
import { unavailable } from '../errors';
import { objectIn } from './fetch';
import { describeAnswer, MAX_REGISTRY_ANSWER_BYTES } from './registry-answers';

/** An application's access to a registry's authoring API. */
export interface RegistryCredentials {
  /** The start of the names of the settings that give them. */
  settingPrefix: string;
  tokenUrl: string;
  customerKey: string;
  customerSecret: string;
  accessToken?: string;
  refreshToken?: string;
}

interface TokenPair {
  access?: string;
  refresh?: string;
}

/** Its `_id` comes from the configured credentials, so new credentials start afresh. */
interface StoredTokens extends StoredDocument {
  tokens: Encrypted<TokenPair>;
  /** A replica is renewing the tokens until then. */
  leaseUntil: Date;
}

// Long enough for three grants that each time out.
const LEASE_MS = 16_000;
const WAIT_MS = 4000;
const NO_LEASE = new Date(0);

const tokensPlace = (id: string): string => `registry tokens ${id}`;

export const encryptedTokensOf = (owner: string): EncryptedField => ({
  collection: `${owner}_registry_tokens`,
  path: 'tokens',
  placeOf: tokensPlace,
});

export function requestTokens(
  fetch: Fetch,
  { tokenUrl, customerKey, customerSecret }: RegistryCredentials,
  grant: Record<string, string>,
): Promise<FetchAnswer> {
  const client = { client_id: customerKey, client_secret: customerSecret };
  return fetch(tokenUrl, {
    method: 'POST',
    headers: { 'content-type': FORM_MEDIA_TYPE, accept: 'application/json' },
    body: new URLSearchParams({ ...grant, ...client }).toString(),
    maxBytes: MAX_REGISTRY_ANSWER_BYTES,
  });
}

/** The registry's tokens, shared by all replicas and renewed by one at a time. */
export class RegistryTokens {
  private readonly _id: string;
  private readonly place: string;
  private known: string | undefined;
  private nextRenewalOn403 = 0;

  private constructor(
    private readonly collection: Collection<StoredTokens>,
    private readonly credentials: RegistryCredentials,
    private readonly cipher: StorageCipher,
    private readonly fetch: Fetch,
  ) {
    this._id = sha256(`${credentials.tokenUrl} ${credentials.customerKey}`);
    this.place = tokensPlace(this._id);
  }

  static async open(
    db: Db,
    owner: string,
    credentials: RegistryCredentials,
    cipher: StorageCipher,
    fetch: Fetch,
  ): Promise<RegistryTokens> {
    const collection = await openCollection<StoredTokens>(db, encryptedTokensOf(owner).collection);
    return new RegistryTokens(collection, credentials, cipher, fetch);
  }

  /** Sends a request with the access token, and once more with a new one if that is refused. */
  async authorize(send: (token: string) => Promise<FetchAnswer>): Promise<FetchAnswer> {
    const token = await this.accessToken();
    const answer = await send(token);
    return this.isWorthANewToken(answer) ? send(await this.accessToken(token)) : answer;
  }

  /** A token that is older than its subscription gets 403. So does a wrong partner id, which no token fixes. */
  private isWorthANewToken({ status }: FetchAnswer): boolean {
    if (status !== 403) return status === 401;
    if (Date.now() < this.nextRenewalOn403) return false;
    this.nextRenewalOn403 = Date.now() + 30_000;
    return true;
  }

  /** An access token other than the `refused` one. */
  private async accessToken(refused?: string): Promise<string> {
    if (this.known !== undefined && this.known !== refused) return this.known;
    const { _id, collection } = this;
    for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline;) {
      const { tokens } = await this.load();
      const { access, refresh } = this.cipher.decrypt(tokens, this.place);
      if (access !== undefined && access !== refused) return (this.known = access);

      const leaseUntil = new Date(Date.now() + LEASE_MS);
      const lease = await collection.updateOne(
        { _id, tokens, leaseUntil: { $lt: new Date() } },
        { $set: { leaseUntil } },
      );
      if (lease.matchedCount === 0) {
        await sleep(50);
        continue;
      }
      try {
        const renewed = await this.renew(refresh);
        await collection.updateOne(
          { _id },
          { $set: { tokens: this.cipher.encrypt<TokenPair>(renewed, this.place) } },
        );
        return (this.known = renewed.access);
      } finally {
        await collection.updateOne({ _id, leaseUntil }, { $set: { leaseUntil: NO_LEASE } });
      }
    }
    throw unavailable("another replica is still renewing the registry's token");
  }

  private async load(): Promise<StoredTokens> {
    const { _id, credentials } = this;
    const stored = await this.collection.findOne({ _id });
    if (stored) return stored;
    const first: TokenPair = { access: credentials.accessToken, refresh: credentials.refreshToken };
    await insertedUnlessPresent(
      this.collection.insertOne({
        _id,
        formatVersion: 1,
        tokens: this.cipher.encrypt(first, this.place),
        leaseUntil: NO_LEASE,
      }),
    );
    return this.load();
  }

  /** Client credentials come last, and always work: no downtime is long enough to need a person. */
  private async renew(storedRefreshToken: string | undefined): Promise<TokenPair & { access: string }> {
    const { credentials } = this;
    const refreshTokens = new Set([storedRefreshToken, credentials.refreshToken]);
    const grants: Record<string, string>[] = [
      ...[...refreshTokens].flatMap((token) =>
        token ? { grant_type: 'refresh_token', refresh_token: token } : [],
      ),
      { grant_type: 'client_credentials' },
    ];
    let refusal = '';
    for (const grant of grants) {
      const answer = await requestTokens(this.fetch, credentials, grant);
      const json = objectIn(answer);
      if (answer.status === 200 && typeof json.access_token === 'string') {
        return {
          access: json.access_token,
          refresh: typeof json.refresh_token === 'string' ? json.refresh_token : undefined,
        };
      }
      refusal = describeAnswer(answer);
      if (answer.status !== 400 && answer.status !== 401) break;
    }
    const { settingPrefix: prefix } = credentials;
    throw unavailable(
      `${prefix}_TOKEN_URL gives no token for ${prefix}_CUSTOMER_KEY and _CUSTOMER_SECRET (${refusal})`,
    );
  }
}
