import type { DidSigner } from '@svc-trust/crypto';
import { encryptedTokensOf, RegistryTokens, trustedPolicy } from '@svc-trust/http';
import { pause, secondsSince, type ServiceContext, storeGauge } from '@svc-trust/service';
import { type EncryptedField, openCollection } from '@svc-trust/stores';
import type { Collection, Db, Filter } from 'mongodb';
import { Gauge } from 'prom-client';
import { AllocationNotes } from './allocation-notes';
import { ANNOUNCE_KEY_PAUSE_MS, KeySuccession } from './key-succession';
import { findKeyUses, type KeyUse } from './key-uses';
import { Publisher, type RegistrySide } from './publisher';
import { Reconciler } from './reconciler';
import { RegistryClient } from './registry-client';
import { credentialsIn, type StatusListValues } from './settings';
import { permutationKeyPlace, StatusLists } from './status-lists';
import { type List, type ListContent, type Signing, UNPUBLISHED, type WithStatus } from './store';
import { Uploader } from './uploader';

export interface StatusListOwner<Stored extends WithStatus> {
  db: Db;
  /** The start of the collections' names: each service has its own. */
  prefix: string;
  /** The records that hold entries of the lists. They need UNPUBLISHED_INDEX. */
  records: Collection<Stored>;
  /** Without it, all lists are self-hosted. */
  registry: RegistryAccess | undefined;
}

export interface RegistryAccess {
  settings: StatusListValues;
  /** The signer that the settings name. */
  signer: DidSigner;
  signerFor?: (signing: Signing) => DidSigner;
  /** For the header of each token. */
  profileVersion?: string;
  /** Version 2 of the upload takes only tokens of the Swiss profile. */
  uploadVersion?: 1 | 2;
}

type Context = Pick<
  ServiceContext,
  'cipher' | 'outbound' | 'metrics' | 'stopping' | 'repeat' | 'onStop' | 'log' | 'redis'
>;

export interface OpenStatusLists<Stored> {
  statusLists: StatusLists;
  publisher: Publisher;
  /** `inForce` matches the records that a verifier could still accept. */
  keyUses: (inForce: Filter<Stored>) => Promise<KeyUse[]>;
}

const CATCH_UP_PAUSE_MS = 1000;
const RECONCILE_TRY_PAUSE_MS = 5000;
const RECONCILE_EVERY_MS = 600_000;
const FIRST_CHECK_MS = 3000;

export const encryptedInStatusLists = (prefix: string): EncryptedField[] => [
  { collection: `${prefix}_status_lists`, path: 'permutationKey', placeOf: permutationKeyPlace },
  encryptedTokensOf(prefix),
];

/** Needs no registry to start: whatever is unpublished is sent once the registry answers. */
export async function openStatusLists<Stored extends WithStatus>(
  context: Context,
  owner: StatusListOwner<Stored>,
): Promise<OpenStatusLists<Stored>> {
  const { db, prefix } = owner;
  const records = owner.records as unknown as Collection<WithStatus>;
  const lists = await openCollection<List>(db, `${prefix}_status_lists`, [
    { key: { url: 1 }, unique: true },
    { key: { createdAt: -1, _id: 1 } },
  ]);
  const contents = await openCollection<ListContent>(db, `${prefix}_status_list_contents`, [
    { key: { signAgainAt: 1 } },
  ]);
  const registry = owner.registry && (await openRegistry(context, db, prefix, owner.registry));
  const notes = new AllocationNotes(context.redis);
  const reconciler = new Reconciler(lists, contents, registry?.uploader.registry, notes, context.log);
  const publisher = new Publisher(contents, records, registry, reconciler, context.stopping);

  await keepReconciled(context, reconciler);
  if (registry)
    context.repeat('moving status lists to the signing key', ANNOUNCE_KEY_PAUSE_MS, () =>
      publisher.moveToOwnKey(),
    );
  context.repeat('publishing status lists', CATCH_UP_PAUSE_MS, () => publisher.catchUp());
  addMetrics(context, lists, records);
  return {
    statusLists: new StatusLists(lists, contents, registry?.uploader, context.cipher, reconciler, notes),
    publisher,
    keyUses: (inForce) => findKeyUses(contents, records, inForce as Filter<WithStatus>),
  };
}

async function openRegistry(
  context: Context,
  db: Db,
  prefix: string,
  { settings, signer, signerFor = () => signer, profileVersion, uploadVersion = 1 }: RegistryAccess,
): Promise<RegistrySide> {
  const fetch = context.outbound.fetchUnder(trustedPolicy);
  const tokens = await RegistryTokens.open(db, prefix, credentialsIn(settings), context.cipher, fetch);
  const client = new RegistryClient(settings, tokens, fetch, uploadVersion);
  const keys = new KeySuccession(await openCollection(db, `${prefix}_status_list_keys`), signer);
  await keys.announce();
  context.onStop(() => keys.leave());
  context.repeat('announcing the signing key', ANNOUNCE_KEY_PAUSE_MS, () => keys.announce());
  return {
    uploader: new Uploader(client, signerFor, settings.STATUS_LIST_VALIDITY_SEC, profileVersion),
    keys,
  };
}

/** The start waits a little for the first round, so that a restored list is closed before it hands out anything. */
async function keepReconciled(
  context: Pick<ServiceContext, 'repeat' | 'stopping'>,
  reconciler: Reconciler,
): Promise<void> {
  let [nextAt, failures] = [0, 0];
  const firstRound = new Promise<void>((resolve) => {
    context.repeat('comparing the status lists with the registry', RECONCILE_TRY_PAUSE_MS, async () => {
      if (Date.now() < nextAt) return;
      nextAt = Date.now() + Math.min(RECONCILE_TRY_PAUSE_MS * 2 ** failures++, RECONCILE_EVERY_MS);
      await reconciler.checkAll(context.stopping).finally(resolve);
      [nextAt, failures] = [Date.now() + RECONCILE_EVERY_MS, 0];
    });
  });
  await Promise.race([firstRound, pause(FIRST_CHECK_MS, context.stopping)]);
}

function addMetrics(
  context: Pick<ServiceContext, 'metrics'>,
  lists: Collection<List>,
  records: Collection<WithStatus>,
): void {
  const entriesLeft: Gauge = new Gauge({
    name: 'svc_status_list_entries_left',
    help: 'Entries of a status list that can still be handed out',
    labelNames: ['list'],
    registers: [context.metrics],
    collect: async () => {
      const found = await lists
        // An automatic list that fills up needs nobody's attention.
        .find({ automatic: { $exists: false } }, { projection: { size: 1, allocated: 1, closed: 1 } })
        .toArray()
        .catch(() => []);
      for (const { _id, size, allocated, closed } of found)
        entriesLeft.set({ list: _id }, closed ? 0 : size - allocated);
    },
  });
  storeGauge(
    context,
    'svc_status_changes_unpublished',
    'Stored status changes that the registry does not have',
    () => records.countDocuments(UNPUBLISHED),
  );
  storeGauge(
    context,
    'svc_status_changes_oldest_age_seconds',
    'Age of the oldest unpublished status change',
    async () => {
      const oldest = await records.findOne(UNPUBLISHED, {
        sort: { 'unpublished.since': 1 },
        projection: { unpublished: 1 },
      });
      return secondsSince(oldest?.unpublished?.since);
    },
  );
}
