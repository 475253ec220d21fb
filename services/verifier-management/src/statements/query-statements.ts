// A query and its purpose are registered once. The replicas share the statement, and one at a time asks for it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { DcqlQuery } from '@svc-trust/credentials';
import { canonicalJson, sha256 } from '@svc-trust/crypto';
import { FormatError } from '@svc-trust/encoding';
import { isDuplicateKey, openCollection, type StoredDocument } from '@svc-trust/stores';
import { QUERY, readV2Statement, type V2Statement, validateStatement } from '@svc-trust/trust';
import type { TrustRegistry } from '@svc-trust/trust-registry';
import type { Collection, Db } from 'mongodb';
import { type AuthoringApi, SubmissionFailed } from './authoring-api';

const LEASE_MS = 30_000;
const WAIT_MS = 4000;
const POLL_PAUSE_MS = 200;
const UNUSED_KEPT_MS = 7 * 86_400_000;

/** In the registry's own words. */
export type Registration = {
  sub: string;
  scope: string;
  purpose_name: Record<string, string>;
  purpose_description: Record<string, string>;
  query: DcqlQuery;
};

interface StoredQuery extends StoredDocument {
  /** A statement that has been found valid. */
  token?: string;
  /** The registry has this submission, and it has given no valid statement yet. */
  pending?: { id: string; token?: string };
  leaseUntil: Date;
  expiresAt: Date;
}

type QueryStatement = V2Statement<typeof QUERY>;

const isAgeing = ({ times: { iat, exp } }: QueryStatement): boolean =>
  Date.now() / 1000 > exp - (exp - iat) / 4;

const succeeds = (check: Promise<void>): Promise<boolean> =>
  check.then(
    () => true,
    () => false,
  );

export class QueryStatements {
  private constructor(
    private readonly stored: Collection<StoredQuery>,
    private readonly api: AuthoringApi,
    private readonly registry: TrustRegistry,
  ) {}

  static async open(db: Db, api: AuthoringApi, registry: TrustRegistry): Promise<QueryStatements> {
    const indexes = [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }];
    return new QueryStatements(await openCollection(db, 'verifier_query_statements', indexes), api, registry);
  }

  /** One that is valid until then. While it cannot be renewed, the one that is held goes on serving. */
  async statementFor(registration: Registration, until: Date): Promise<string> {
    const _id = sha256(canonicalJson([this.api.url, registration]));
    const deadline = Date.now() + WAIT_MS;
    while (Date.now() < deadline) {
      const stored = await this.stored.findOne({ _id });
      const held = this.usable(stored?.token, until);
      // It stops being valid when the anchor retires its key.
      if (held && !isAgeing(held) && (await succeeds(this.validate(held, registration)))) return held.token;
      if (await this.takeLease(_id, stored)) {
        // After a failed renewal the lease stays, so that not every verification waits for the registry.
        if (held) return this.register(_id, registration, stored, until).catch(() => held.token);
        return this.register(_id, registration, stored, until).finally(() =>
          this.stored.updateOne({ _id }, { $set: { leaseUntil: new Date(0) } }),
        );
      }
      if (held) return held.token;
      await sleep(POLL_PAUSE_MS);
    }
    throw new FormatError('another request is still registering it');
  }

  private usable(token: string | undefined, until: Date): QueryStatement | undefined {
    const statement = token === undefined ? undefined : readV2Statement(token, QUERY);
    const isUsable =
      statement &&
      statement.times.exp * 1000 >= until.getTime() &&
      this.registry.anchors.includes(statement.signer);
    return isUsable ? statement : undefined;
  }

  /** It fails if the record has changed since it was read. */
  private async takeLease(_id: string, read: StoredQuery | null): Promise<boolean> {
    const now = Date.now();
    const unchanged = {
      token: read?.token ?? { $exists: false },
      pending: read?.pending ?? { $exists: false },
    };
    return this.stored
      .updateOne(
        { _id, ...unchanged, leaseUntil: { $lt: new Date(now) } },
        {
          $set: { formatVersion: 1, leaseUntil: new Date(now + LEASE_MS) },
          $max: { expiresAt: new Date(now + UNUSED_KEPT_MS) },
        },
        { upsert: read === null },
      )
      .then(
        ({ matchedCount, upsertedCount }) => matchedCount + upsertedCount === 1,
        (error: unknown) => {
          if (!isDuplicateKey(error)) throw error;
          return false;
        },
      );
  }

  private async register(
    _id: string,
    registration: Registration,
    stored: StoredQuery | null,
    until: Date,
  ): Promise<string> {
    const statement = readV2Statement(await this.publication(_id, registration, stored?.pending), QUERY);
    if (statement.times.exp * 1000 < until.getTime()) {
      await this.stored.updateOne({ _id }, { $unset: { pending: true } });
      throw new FormatError('its statement would expire before the verification does');
    }
    await this.validate(statement, registration).catch(async (error: unknown) => {
      // The submission is read again the next time, because the registry may have signed it anew.
      await this.stored.updateOne({ _id }, { $unset: { 'pending.token': true } });
      throw error;
    });
    const { token, times } = statement;
    await this.stored.updateOne(
      { _id },
      { $set: { token, expiresAt: new Date(times.exp * 1000) }, $unset: { pending: true } },
    );
    return token;
  }

  private async validate(statement: QueryStatement, registration: Registration): Promise<void> {
    const { anchors, sources } = this.registry;
    await validateStatement(
      statement,
      { anchors, subject: registration.sub, askedAt: performance.now() },
      sources,
    );
    // The wallet would answer the statement's query, and we would check the answer against ours.
    const { scope, query } = statement.claims.request;
    if (scope !== registration.scope || canonicalJson(query) !== canonicalJson(registration.query))
      throw new FormatError("the registry's statement has another scope or query");
  }

  /** Each step is stored, so that a later request goes on where this one ends, and submits nothing twice. */
  private async publication(
    _id: string,
    registration: Registration,
    earlier: StoredQuery['pending'],
  ): Promise<string> {
    let pending = earlier;
    const deadline = Date.now() + WAIT_MS - 2 * POLL_PAUSE_MS;
    try {
      while (!pending?.token) {
        if (Date.now() > deadline) throw new FormatError('the trust registry is still publishing it');
        if (pending && pending !== earlier) await sleep(POLL_PAUSE_MS);
        pending = await (pending ? this.api.poll(pending.id) : this.api.submit(registration));
        await this.stored.updateOne({ _id }, { $set: { pending } });
      }
      return pending.token;
    } catch (error) {
      if (error instanceof SubmissionFailed)
        await this.stored.updateOne({ _id }, { $unset: { pending: true } });
      throw error;
    }
  }
}
