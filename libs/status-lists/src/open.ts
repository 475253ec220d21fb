import type { DidSigner } from '@svc-trust/crypto';
import { trustedPolicy } from '@svc-trust/http';
import { secondsSince, type ServiceContext, storeGauge } from '@svc-trust/service';
import { openCollection } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import { Gauge } from 'prom-client';
import { Publisher } from './publisher';
import { RegistryClient } from './registry-client';
import { RegistryTokens, type StoredTokens } from './registry-tokens';
import type { StatusListValues } from './settings';
import { StatusLists } from './status-lists';
import { type List, type ListContent, type Signing, UNPUBLISHED, type WithStatus } from './store';
import { Uploader } from './uploader';

export interface StatusListOwner<Stored extends WithStatus> {
  db: Db;
  /** The start of the collections' names: each service has its own. */
  prefix: string;
  /** The records that hold entries of the lists. They need UNPUBLISHED_INDEX. */
  records: Collection<Stored>;
  /** The signer that the settings name. */
  signer: DidSigner;
  signerFor?: (signing: Signing) => DidSigner;
}

const CATCH_UP_PAUSE_MS = 1000;

/** Needs no registry to start: whatever is unpublished is sent once the registry answers. */
export async function openStatusLists<Stored extends WithStatus>(
  context: Pick<
    ServiceContext<StatusListValues>,
    'settings' | 'cipher' | 'outbound' | 'metrics' | 'stopping' | 'repeat'
  >,
  owner: StatusListOwner<Stored>,
): Promise<{ statusLists: StatusLists; publisher: Publisher }> {
  const { settings, cipher } = context;
  const { db, prefix, signer, signerFor = () => signer } = owner;
  const records = owner.records as unknown as Collection<WithStatus>;
  const lists = await openCollection<List>(db, `${prefix}_status_lists`, [{ key: { url: 1 }, unique: true }]);
  const contents = await openCollection<ListContent>(db, `${prefix}_status_list_contents`, [
    { key: { signAgainAt: 1 } },
  ]);
  const storedTokens = await openCollection<StoredTokens>(db, `${prefix}_registry_tokens`);

  const fetch = context.outbound.fetchUnder(trustedPolicy);
  const registry = new RegistryClient(
    settings,
    new RegistryTokens(storedTokens, settings, cipher, fetch),
    fetch,
  );
  const uploader = new Uploader(registry, signerFor, settings.STATUS_LIST_VALIDITY_SEC);
  const publisher = new Publisher(contents, records, uploader, context.stopping);

  // After a key rotation the old key will leave the DID, and a list that it signed would stop verifying.
  const keyName = { $literal: signer.kid.slice(signer.did.length) };
  const signedByOldKey = {
    'signing.kid': { $exists: false },
    $expr: { $ne: ['$published.kid', { $concat: ['$signing.did', keyName] }] },
  };
  await contents.updateMany(signedByOldKey, { $set: { signAgainAt: new Date() } });
  context.repeat('publishing status lists', CATCH_UP_PAUSE_MS, () => publisher.catchUp());
  addMetrics(context, lists, records);
  return { statusLists: new StatusLists(lists, contents, uploader, cipher), publisher };
}

function addMetrics(
  context: Pick<ServiceContext, 'metrics'>,
  lists: Collection<List>,
  records: Collection<WithStatus>,
): void {
  const entriesLeft: Gauge = new Gauge({
    name: 'svc_status_list_entries_left',
    help: 'Entries of a status list that have not been handed out',
    labelNames: ['list'],
    registers: [context.metrics],
    collect: async () => {
      const found = await lists
        .find({}, { projection: { size: 1, allocated: 1 } })
        .toArray()
        .catch(() => []);
      for (const { _id, size, allocated } of found) entriesLeft.set({ list: _id }, size - allocated);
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
