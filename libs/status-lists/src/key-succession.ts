import { randomUUID } from 'node:crypto';
import { type DidSigner, exportPublicJwk, sha256 } from '@svc-trust/crypto';
import { keyNameOf } from '@svc-trust/did';
import type { StoredDocument } from '@svc-trust/stores';
import type { Collection } from 'mongodb';
import type { ListContent } from './store';

export const ANNOUNCE_KEY_PAUSE_MS = 2000;
const ANNOUNCEMENT_LASTS_MS = 15_000;
// A newer key that has been away for this long was rolled back, and is not just restarting.
const ROLLED_BACK_AFTER_MS = 600_000;

/** A key that the settings of some replica have named. */
export interface KnownKey extends StoredDocument {
  name: string;
  keyHash: string;
  firstSeenAt: Date;
  lastSeenAt: Date;
  /** Until when each replica counts as running. */
  replicas: Record<string, Date>;
}

type Signed = Pick<ListContent, 'signing' | 'published'>;

export const keyHashOf = ({ signer }: DidSigner): string => sha256(exportPublicJwk(signer.publicKey).x);

/** A list that an override has tied to a key does not follow the settings. */
const followsSettings = ({ signing }: Signed): boolean => signing.kid === undefined;

const isSignedBy = ({ published }: Signed, { name, keyHash }: Pick<KnownKey, 'name' | 'keyHash'>): boolean =>
  keyNameOf(published.kid) === name && (published.keyHash ?? keyHash) === keyHash;

/** During a rolling update, replicas have different keys. Lists move to the key that was seen last, and not back. */
export class KeySuccession {
  private readonly own: Pick<KnownKey, '_id' | 'name' | 'keyHash'>;
  private readonly replica = `replicas.${randomUUID()}`;
  private readonly startedAt = Date.now();
  private newer: KnownKey[] = [];

  constructor(
    private readonly keys: Collection<KnownKey>,
    signer: DidSigner,
  ) {
    const [name, keyHash] = [keyNameOf(signer.kid), keyHashOf(signer)];
    this.own = { _id: `${name} ${keyHash}`, name, keyHash };
  }

  async announce(): Promise<void> {
    const { _id, ...key } = this.own;
    const now = new Date();
    await this.keys.updateOne(
      { _id },
      {
        $setOnInsert: { formatVersion: 1, ...key, firstSeenAt: now },
        $set: { lastSeenAt: now, [this.replica]: new Date(now.getTime() + ANNOUNCEMENT_LASTS_MS) },
      },
      { upsert: true },
    );
    await this.learnNewerKeys();
  }

  async leave(): Promise<void> {
    await this.keys.updateOne({ _id: this.own._id }, { $unset: { [this.replica]: true } });
  }

  /** Whether to sign the list for no other reason than that it has another key, which will leave the DID. */
  shouldTakeOver(list: Signed): boolean {
    const since = Math.max(this.startedAt, Date.now() - ROLLED_BACK_AFTER_MS);
    const isNewest = this.newer.every((key) => key.lastSeenAt.getTime() < since && !isRunning(key));
    return isNewest && followsSettings(list) && !isSignedBy(list, this.own);
  }

  /** With no replica of the list's newer key left, a revocation matters more than the order of keys. */
  async mustLeaveAlone(list: Signed): Promise<boolean> {
    if (!followsSettings(list) || isSignedBy(list, this.own)) return false;
    await this.learnNewerKeys();
    return this.newer.some((key) => isSignedBy(list, key) && isRunning(key));
  }

  private async learnNewerKeys(): Promise<void> {
    const all = await this.keys.find({}, { sort: { firstSeenAt: 1 } }).toArray();
    this.newer = all.slice(all.findIndex(({ _id }) => _id === this.own._id) + 1);
  }
}

const isRunning = ({ replicas }: KnownKey): boolean =>
  Object.values(replicas).some((until) => until > new Date());
