import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { issuerClient, listAll } from '@svc-trust/client';
import {
  createOffer,
  createStatusList,
  eventually,
  expectRefusal,
  publishedStatuses,
  publishedStatusesOf,
  tally,
  TcpProxy,
  useStack,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const CHANGES = '/management/api/credential-status-changes';
const stack = useStack();
let issuer, client, registry, list;

beforeAll(async () => {
  registry = await TcpProxy.to((await stack.registry()).url);
  issuer = await stack.issuer({ SVC_STATUS_REGISTRY_API_URL: registry.url, EVENTS_ENABLED: 'false' });
  client = issuerClient(issuer);
  list = (await createStatusList(issuer)).statusRegistryUrl;
});

async function issued(tag, lists = [list]) {
  const offer = await createOffer(issuer, { tags: [tag], status_lists: lists });
  return { ...offer, held: await collect(offer.deeplink) };
}
const change = async (body) => client.waitForStatusChange((await client.changeStatuses(body)).id);

/** Copies of one real record, each with an entry of its own. */
async function cohort(tag, count) {
  const { id: listId, statusRegistryUrl: url } = await createStatusList(issuer, 2, count);
  const offers = stack.db.collection('issuer_offers');
  const {
    labels: _labels,
    access: _access,
    ...original
  } = await offers.findOneAndDelete({ _id: (await issued(tag, [url])).id });
  const indexes = Array.from({ length: count }, (_, index) => index);
  await offers.insertMany(
    indexes.map((index) => ({
      ...original,
      _id: randomUUID(),
      statusEntries: { ...original.statusEntries, indexes: [index] },
    })),
  );
  return {
    statuses: async () => tally(await publishedStatuses(url, indexes)),
    uploads: async () =>
      (await stack.db.collection('issuer_status_list_contents').findOne({ _id: listId })).revision,
  };
}

test('a dry run counts, and the job changes what it can and says why it skipped the rest', async () => {
  const oneBit = (await createStatusList(issuer, 1)).statusRegistryUrl;
  const [plain, suspended, narrow, listless, other] = [
    await issued('a'),
    await issued('a'),
    await issued('a', [oneBit]),
    await issued('a', []),
    await issued('b'),
  ];
  const open = await createOffer(issuer, { tags: ['a'], status_lists: [list] });
  await suspended.patch('SUSPENDED').expect(200);

  const body = { status: 'SUSPENDED', filter: { tag: 'a' } };
  await issuer.api
    .post(CHANGES)
    .send({ ...body, dry_run: true })
    .expect(200, { matched: 5 });
  expect(await plain.phase()).toBe('ISSUED');
  const { id } = (await issuer.api.post(CHANGES).send(body).expect(202)).body;
  const done = await client.waitForStatusChange(id);
  expect(await publishedStatusesOf([...plain.held, ...narrow.held, ...other.held])).toEqual([2, 0, 0]);
  expect(done).toMatchObject({
    matched: 5,
    changed: 1,
    skipped: 4,
    skipped_by_reason: { unchanged: 1, invalid_transition: 3, not_found: 0 },
  });
  expect(Object.fromEntries(done.first_skipped.map(({ id, detail }) => [id, detail]))).toEqual({
    [suspended.id]: 'it is SUSPENDED already',
    [narrow.id]: expect.stringContaining('has 1 bit'),
    [listless.id]: expect.stringContaining('without a status list'),
    [open.id]: expect.stringContaining('is OFFERED'),
  });

  expect(
    await change({ status: 'issued', ids: [plain.id.toUpperCase(), plain.id, 'unknown'] }),
  ).toMatchObject({
    matched: 1,
    changed: 1,
    first_skipped: [{ id: 'unknown', reason: 'not_found' }],
  });
  expect(await change({ status: 'REVOKED', filter: { tag: 'a' } })).toMatchObject({ changed: 4, skipped: 1 });
  await expect(collect(open.deeplink)).rejects.toMatchObject({ code: 'invalid_grant' });
});

test.each([
  ['exactly one of them', {}],
  ['exactly one of them', { ids: ['a'], filter: { tag: 'a' } }],
  ['ids: must not be empty', { ids: [] }],
  ['filter: must not be empty', { filter: {} }],
  ['filter.tag: must not be null', { filter: { type: 'demo-id', tag: null } }],
  ['filter.tag: must not be empty', { filter: { tag: '' } }],
  ['filter.tags: unknown field', { filter: { tags: ['a'] } }],
  ['filter.reference: must be a string', { filter: { reference: { $ne: '' } } }],
  ['dryrun: unknown field', { filter: { tag: 'b' }, dryrun: true }],
])('nothing is revoked by mistake: %s', async (cause, body) => {
  expectRefusal(
    await issuer.api.post(CHANGES).send({ status: 'REVOKED', ...body }),
    400,
    'invalid_request',
    cause,
  );
});

test('a job outlasts a kill, counts each credential once, and uploads its list a few times', async () => {
  const { statuses, uploads } = await cohort('large', 6000);
  const { id, matched } = await client.changeStatuses({ status: 'REVOKED', filter: { tag: 'large' } });
  await eventually(async () =>
    expect(await stack.db.collection('issuer_offers').findOne({ changedBy: id })).not.toBeNull(),
  );
  await issuer.crash();
  expect((await client.getStatusChange(id)).state).toBe('running');
  expect([matched, await client.waitForStatusChange(id)]).toMatchObject([
    6000,
    { changed: 6000, skipped: 0 },
  ]);
  expect(await statuses()).toEqual({ 1: 6000 });
  expect(await uploads()).toBeLessThan(8);

  const again = await change({ status: 'REVOKED', filter: { tag: 'large' } });
  const skipped = await listAll((page) => client.listSkipped(again.id, { ...page, size: 170 }));
  expect([again.skipped, new Set(skipped.map(({ id }) => id)).size]).toEqual([6000, 6000]);
}, 120_000);

test('jobs keep their order, and none is done before the registry has it', async () => {
  const { statuses } = await cohort('ordered', 600);
  const filter = { tag: 'ordered' };
  await registry.cut();
  const jobs = [
    await client.changeStatuses({ status: 'SUSPENDED', filter }),
    await client.changeStatuses({ status: 'ISSUED', filter }),
    await client.changeStatuses({ status: 'SUSPENDED', filter }),
  ];
  for (const { id } of jobs)
    await eventually(async () =>
      expect(await client.getStatusChange(id)).toMatchObject({ changed: 600, state: 'running' }),
    );
  expect(await statuses()).toEqual({ 0: 600 });
  await registry.restore();
  for (const { id } of jobs) await client.waitForStatusChange(id);
  expect(await statuses()).toEqual({ 2: 600 });
}, 120_000);

test('repeating a status revokes entries that the list does not show yet', async () => {
  const { statuses } = await cohort('restored', 8);
  const { content } = await client.listCredentials({ tag: 'restored' });
  await stack.db
    .collection('issuer_offers')
    .updateMany({ _id: { $in: content.map(({ id }) => id) } }, { $set: { phase: 'REVOKED' } });
  expect(await change({ status: 'REVOKED', filter: { tag: 'restored' } })).toMatchObject({ skipped: 8 });
  expect(await statuses()).toEqual({ 1: 8 });
});
