import type { DecryptionJwk, Encrypted, StorageCipher } from '@svc-trust/crypto';
import {
  emptyOutbox,
  NOTHING_TO_ANNOUNCE,
  type Outbox,
  OUTBOX_INDEX,
  type WithOutbox,
} from '@svc-trust/events';
import { encryptedTokensOf, type Trace } from '@svc-trust/http';
import {
  batched,
  batchedInserts,
  type BoundedLookup,
  boundedLookups,
  type EncryptedField,
  openCollection,
  type MemoryBudget,
} from '@svc-trust/stores';
import type { ChangeStream, Collection, Db, Filter } from 'mongodb';
import { ENCRYPTED_IN_PARTS, type PartsOf, ResultParts } from './result-parts';
import type { Evidence, Outcome, State, VerificationRequest, WalletResponse } from './verification';

/** What of a large result is stored apart. */
interface LargeResult {
  claims?: PartsOf<WalletResponse['credential_subject_data']>;
  evidence?: PartsOf<Evidence>;
}

export interface StoredVerification extends WithOutbox {
  state: State;
  expiresAt: Date;
  /** Encrypted, because a query's values can be personal data. Erasure removes it and all that follows. */
  request?: Encrypted<{ request: VerificationRequest; decryptionKey?: DecryptionJwk }>;
  walletResponse?: Encrypted<WalletResponse>;
  evidence?: Encrypted<Evidence>;
  large?: LargeResult;
  responseCodeHash?: string;
  /** These two are there only with a reference. */
  referenceHash?: string;
  createdAt?: Date;
}

export type ReadableVerification = StoredVerification & Required<Pick<StoredVerification, 'request'>>;

export interface Verification {
  id: string;
  state: State;
  expiresAt: Date;
  request: VerificationRequest;
  /** Only while a verification that can get an encrypted response is pending. */
  decryptionKey?: DecryptionJwk;
  walletResponse?: WalletResponse;
  evidence?: Evidence;
  /** Until `withLargeResult`, what it names is missing here. */
  large?: LargeResult;
  responseCodeHash?: string;
}

export interface Completion extends Outcome {
  expiresAt: Date;
  responseCodeHash: string | undefined;
  /** Whether it may be too much for one document. */
  isLarge?: boolean;
}

const placeOf = (id: string, field: string): string => `verification ${id} ${field}`;

const referenceHashes = (cipher: StorageCipher, reference: string): string[] =>
  cipher.blindIndexes(reference, 'verification reference');

const encrypted = (path: string): EncryptedField => ({
  collection: 'verifications',
  path,
  placeOf: (id) => placeOf(id, path),
});

export const ENCRYPTED_IN_VERIFICATIONS: EncryptedField[] = [
  {
    ...encrypted('request'),
    hashesOf: (value, cipher) => {
      const { reference } = (value as Pick<Verification, 'request'>).request;
      return { referenceHash: reference && referenceHashes(cipher, reference)[0] };
    },
  },
  encrypted('walletResponse'),
  encrypted('evidence'),
  ENCRYPTED_IN_PARTS,
  encryptedTokensOf('verifier'),
];

const unexpired = (): { expiresAt: { $gt: Date } } => ({ expiresAt: { $gt: new Date() } });

/** The only link between the two verifier services. */
export class VerificationStore {
  private readonly add: (stored: StoredVerification) => Promise<void>;
  private readonly lookUp: BoundedLookup<StoredVerification>;
  private readonly lookUpWithEvidence: BoundedLookup<StoredVerification>;

  private constructor(
    readonly collection: Collection<StoredVerification>,
    private readonly cipher: StorageCipher,
    private readonly parts: ResultParts,
  ) {
    this.add = batchedInserts(collection);
    this.lookUp = boundedLookups(collection, '_id', { evidence: 0, outbox: 0 });
    this.lookUpWithEvidence = boundedLookups(collection, '_id', { outbox: 0 });
  }

  static async open(db: Db, cipher: StorageCipher): Promise<VerificationStore> {
    const collection = await openCollection<StoredVerification>(db, 'verifications', [
      { key: { expiresAt: 1 }, expireAfterSeconds: 0, partialFilterExpression: NOTHING_TO_ANNOUNCE },
      OUTBOX_INDEX,
      {
        key: { referenceHash: 1, createdAt: -1 },
        partialFilterExpression: { referenceHash: { $exists: true } },
      },
    ]);
    return new VerificationStore(collection, cipher, await ResultParts.open(db, cipher));
  }

  async insert({ id, state, expiresAt, request, decryptionKey }: Verification): Promise<void> {
    const encryptedRequest = this.cipher.encrypt(
      { request, ...(decryptionKey && { decryptionKey }) },
      placeOf(id, 'request'),
    );
    await this.add({
      _id: id,
      formatVersion: 1,
      state,
      expiresAt,
      request: encryptedRequest,
      ...(request.reference !== undefined && {
        referenceHash: referenceHashes(this.cipher, request.reference)[0],
        createdAt: new Date(),
      }),
      ...emptyOutbox(),
    });
  }

  /** MongoDB removes expired documents late, so every read checks the time itself. */
  async find(
    id: string,
    budget: MemoryBudget,
    { withEvidence = false } = {},
  ): Promise<Verification | undefined> {
    const stored = await (withEvidence ? this.lookUpWithEvidence : this.lookUp)(id, budget);
    return stored?.request && stored.expiresAt > new Date()
      ? this.decrypt(stored as ReadableVerification)
      : undefined;
  }

  /** What it matches has not been erased. */
  withReference(reference: string): Filter<StoredVerification> {
    return { referenceHash: { $in: referenceHashes(this.cipher, reference) }, ...unexpired() };
  }

  decrypt({
    _id: id,
    state,
    expiresAt,
    request,
    walletResponse,
    evidence,
    large,
    responseCodeHash,
  }: ReadableVerification): Verification {
    return {
      id,
      state,
      expiresAt,
      ...this.cipher.decrypt(request, placeOf(id, 'request')),
      walletResponse: walletResponse && this.cipher.decrypt(walletResponse, placeOf(id, 'walletResponse')),
      evidence: evidence && this.cipher.decrypt(evidence, placeOf(id, 'evidence')),
      large,
      responseCodeHash,
    };
  }

  /** Undefined if it has been erased in the meantime. */
  async withLargeResult(
    { large, ...verification }: Verification,
    budget: MemoryBudget,
    { withEvidence = false } = {},
  ): Promise<Verification | undefined> {
    const { walletResponse } = verification;
    if (!large || !walletResponse) return verification;
    const [claimParts, evidenceParts] = [large.claims, withEvidence ? large.evidence : undefined];
    await budget.reserve((claimParts?.length ?? 0) + (evidenceParts?.length ?? 0));
    const claims = claimParts ? await this.parts.read(claimParts) : null;
    const evidence = evidenceParts ? await this.parts.read(evidenceParts) : null;
    if (claims === undefined || evidence === undefined) return undefined;
    return {
      ...verification,
      walletResponse: { ...walletResponse, credential_subject_data: claims },
      evidence: evidence ?? undefined,
    };
  }

  /** When a verification expires. Undefined unless it is pending. */
  readonly pendingUntil = batched(async (ids: string[]) => {
    const pending = await this.collection
      .find({ _id: { $in: ids }, state: 'PENDING', ...unexpired() }, { projection: { expiresAt: 1 } })
      .toArray();
    const ends = new Map(pending.map(({ _id, expiresAt }) => [_id, expiresAt]));
    return ids.map((id) => ends.get(id));
  });

  /** Names each verification that gets its result or is erased from now on, and nothing of its content. */
  watchEndings(): ChangeStream<StoredVerification, { documentKey: { _id: string } }> {
    const changed = (name: string): object => ({
      [`updateDescription.updatedFields.${name}`]: { $exists: true },
    });
    const ending = { $or: [changed('state'), changed('expiresAt')] };
    return this.collection.watch([{ $match: ending }, { $project: { documentKey: 1 } }], {
      maxAwaitTimeMS: 1000,
    });
  }

  /** Stores the result and its event in one write. Of any number of concurrent calls, one returns true. */
  async complete(
    verification: Verification,
    completion: Completion,
    outbox: Outbox<StoredVerification>,
    trace: Trace,
  ): Promise<boolean> {
    if (!completion.isLarge) return this.decide(verification, completion, outbox, trace);
    const { walletResponse, evidence, expiresAt, responseCodeHash } = completion;
    const { credential_subject_data: claims } = walletResponse;
    const large = {
      ...(claims && { claims: await this.parts.write(verification.id, claims, expiresAt) }),
      ...(evidence && { evidence: await this.parts.write(verification.id, evidence, expiresAt) }),
    };
    const rest = { ...walletResponse, credential_subject_data: null };
    const small = { walletResponse: rest, expiresAt, responseCodeHash, large };
    if (await this.decide(verification, small, outbox, trace)) return true;
    await this.parts.discard(Object.values(large));
    return false;
  }

  private decide(
    { id, request, decryptionKey }: Verification,
    { walletResponse, evidence, expiresAt, responseCodeHash, large }: Completion & { large?: LargeResult },
    outbox: Outbox<StoredVerification>,
    trace: Trace,
  ): Promise<boolean> {
    const state: State = walletResponse.error_code === null ? 'SUCCESS' : 'FAILED';
    const $set = {
      state,
      expiresAt,
      responseCodeHash,
      large,
      walletResponse: this.cipher.encrypt(walletResponse, placeOf(id, 'walletResponse')),
      evidence: evidence && this.cipher.encrypt(evidence, placeOf(id, 'evidence')),
      // The ephemeral key has done its work, and must not open a recorded response later.
      request: decryptionKey && this.cipher.encrypt({ request }, placeOf(id, 'request')),
    };
    const change = { type: 'verification.completed', verification_id: id, state } as const;
    return outbox.update(id, { state: 'PENDING', ...unexpired() }, { $set }, change, trace);
  }

  /** Removes all data at once. An empty shell stays only for as long as its event is unpublished. */
  async erase(id: string): Promise<boolean> {
    const { matchedCount } = await this.collection.updateOne(
      { _id: id, ...unexpired() },
      {
        $set: { expiresAt: new Date(0) },
        $unset: {
          request: true,
          walletResponse: true,
          evidence: true,
          large: true,
          responseCodeHash: true,
          referenceHash: true,
        },
      },
    );
    await this.parts.erase(id);
    await this.collection.deleteOne({ _id: id, ...NOTHING_TO_ANNOUNCE });
    return matchedCount === 1;
  }
}
