import { setTimeout as sleep } from 'node:timers/promises';
import { type Encrypted, sha256, type StorageCipher } from '@svc-trust/crypto';
import type { Fetch, FetchAnswer } from '@svc-trust/did';
import { FORM_MEDIA_TYPE, objectIn, unavailable } from '@svc-trust/http';
import { insertedUnlessPresent, type StoredDocument } from '@svc-trust/stores';
import type { Collection } from 'mongodb';
import { describeRefusal, MAX_ANSWER_BYTES } from './registry-answers';
import type { StatusListValues } from './settings';

interface TokenPair {
  access?: string;
  refresh?: string;
}

/** Its `_id` comes from the configured credentials, so new credentials start afresh. */
export interface StoredTokens extends StoredDocument {
  tokens: Encrypted<TokenPair>;
  /** A replica is renewing the tokens until then. */
  leaseUntil: Date;
}

// Long enough for three grants that each time out.
const LEASE_MS = 16_000;
const WAIT_MS = 4000;
const NO_LEASE = new Date(0);

export const tokensPlace = (id: string): string => `registry tokens ${id}`;

export function requestTokens(
  fetch: Fetch,
  settings: StatusListValues,
  grant: Record<string, string>,
): Promise<FetchAnswer> {
  const client = {
    client_id: settings.SVC_STATUS_REGISTRY_CUSTOMER_KEY,
    client_secret: settings.SVC_STATUS_REGISTRY_CUSTOMER_SECRET,
  };
  return fetch(settings.SVC_STATUS_REGISTRY_TOKEN_URL, {
    method: 'POST',
    headers: { 'content-type': FORM_MEDIA_TYPE, accept: 'application/json' },
    body: new URLSearchParams({ ...grant, ...client }).toString(),
    maxBytes: MAX_ANSWER_BYTES,
  });
}

/** The registry's tokens, shared by all replicas and renewed by one at a time. */
export class RegistryTokens {
  private readonly _id: string;
  private readonly place: string;
  private known: string | undefined;

  constructor(
    private readonly collection: Collection<StoredTokens>,
    private readonly settings: StatusListValues,
    private readonly cipher: StorageCipher,
    private readonly fetch: Fetch,
  ) {
    this._id = sha256(
      `${settings.SVC_STATUS_REGISTRY_TOKEN_URL} ${settings.SVC_STATUS_REGISTRY_CUSTOMER_KEY}`,
    );
    this.place = tokensPlace(this._id);
  }

  /** An access token other than the `refused` one. */
  async accessToken(refused?: string): Promise<string> {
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
    throw unavailable("another replica is still renewing the status registry's token");
  }

  private async load(): Promise<StoredTokens> {
    const { _id, settings } = this;
    const stored = await this.collection.findOne({ _id });
    if (stored) return stored;
    const first: TokenPair = {
      access: settings.SVC_STATUS_REGISTRY_ACCESS_TOKEN,
      refresh: settings.SVC_STATUS_REGISTRY_BOOTSTRAP_REFRESH_TOKEN,
    };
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
    const { settings } = this;
    const refreshTokens = new Set([storedRefreshToken, settings.SVC_STATUS_REGISTRY_BOOTSTRAP_REFRESH_TOKEN]);
    const grants: Record<string, string>[] = [
      ...[...refreshTokens].flatMap((token) =>
        token ? { grant_type: 'refresh_token', refresh_token: token } : [],
      ),
      { grant_type: 'client_credentials' },
    ];
    let refusal = '';
    for (const grant of grants) {
      const answer = await requestTokens(this.fetch, settings, grant);
      const json = objectIn(answer);
      if (answer.status === 200 && typeof json.access_token === 'string') {
        return {
          access: json.access_token,
          refresh: typeof json.refresh_token === 'string' ? json.refresh_token : undefined,
        };
      }
      refusal = describeRefusal(answer);
      if (answer.status !== 400 && answer.status !== 401) break;
    }
    throw unavailable(
      `SVC_STATUS_REGISTRY_TOKEN_URL gives no token for SVC_STATUS_REGISTRY_CUSTOMER_KEY and _CUSTOMER_SECRET (${refusal})`,
    );
  }
}
