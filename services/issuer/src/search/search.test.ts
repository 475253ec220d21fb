import { randomBytes, randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { issuerClient, listAll } from '@svc-trust/client';
import { createOffer, eventually, expectRefusal, offerBody, OFFERS, useStack } from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const stack = useStack();
let issuer, client, anna, ben, cara;

beforeAll(async () => {
  issuer = await stack.issuer();
  client = issuerClient(issuer);
  await client.putCredentialType('card', {
    format: 'dc+sd-jwt',
    vct: 'card',
    issuance: { validity_seconds: 86_400 },
  });
  anna = await createOffer(issuer, {
    reference: 'Zoë-00123',
    tags: ['cohort-2026', 'faculty-of-law'],
    credential_valid_until: '2090-01-01T00:00:00Z',
  });
  ben = await createOffer(issuer, {
    reference: '.*',
    tags: ['cohort-2026'],
    metadata_credential_supported_id: ['card'],
  });
  cara = await createOffer(issuer);
  await collect(ben.deeplink);
  await cara.patch('CANCELLED').expect(200);
});

const offers = () => stack.db.collection('issuer_offers');
const found = async (query) =>
  (await issuer.api.get(OFFERS).query(query).expect(200)).body.content.map(({ id }) => id);
const idsOf = (...made) => made.map(({ id }) => id);

test('each filter finds its credentials, newest first, and filters add up', async () => {
  const [{ created_at: time }] = (await client.listCredentials({ type: 'card' })).content;
  for (const [query, expected] of [
    [{}, [cara, ben, anna]],
    [{ reference: 'Zoë-00123' }, [anna]],
    [{ reference: 'Zoë-00123'.normalize('NFD') }, [anna]],
    [{ reference: 'Zoë' }, []],
    [{ reference: '.*' }, [ben]],
    [{ tag: 'cohort-2026' }, [ben, anna]],
    [{ tag: 'Zoë-00123' }, []],
    [{ tag: 'cohort-2026', status: 'issued' }, [ben]],
    [{ type: 'demo-id' }, [cara, anna]],
    [{ type: 'demo-id', status: 'CANCELLED' }, [cara]],
    [{ created_from: time }, [cara, ben]],
    [{ created_until: time }, [ben, anna]],
    [{ created_until: time.slice(0, 10), type: 'card' }, [ben]],
    [{ expires_before: '2090-01-01' }, [ben]],
    [{ expires_before: '9999-12-31' }, [anna, ben]],
  ])
    expect([query, await found(query)]).toEqual([query, idsOf(...expected)]);
});

test('a row says whether the credential is past its end, and the store has no label in the clear', async () => {
  const row = async () => (await client.listCredentials({ reference: '.*' })).content[0];
  expect(await row()).toMatchObject({
    status: 'ISSUED',
    reference: '.*',
    tags: ['cohort-2026'],
    expired: false,
  });
  await offers().updateOne({ _id: ben.id }, { $set: { endsAt: new Date() } });
  expect(await row()).toMatchObject({ status: 'ISSUED', expired: true });
  expect(await client.getCredential(ben.id)).toMatchObject(await row());
  expect(JSON.stringify(await offers().find().toArray()) + issuer.log()).not.toMatch(
    /Zoë|cohort-2026|faculty-of-law/,
  );
});

test.each([
  ['reference=', 'reference: must not be empty'],
  ['refrence=1', 'refrence: unknown field; the nearest known one is reference'],
  ['reference[$ne]=1', 'reference'],
  ['tag=a&tag=b', 'tag: must be given once'],
  ['status=lost', 'status'],
  ['created_from=2026-02-30', 'created_from'],
  ['expires_before=2026-01-01T10:00', 'needs a time zone'],
  ['after=1', 'after'],
])('?%s is refused, and does not list everything', async (query, cause) => {
  expectRefusal(await issuer.api.get(`${OFFERS}?${query}`), 400, 'invalid_request', cause);
});

test('too long a reference, and too many tags, are refused', async () => {
  for (const [field, value] of Object.entries({ reference: 'x'.repeat(201), tags: Array(21).fill('a') }))
    expectRefusal(
      await issuer.api.post(OFFERS).send(offerBody({ [field]: value })),
      400,
      'invalid_request',
      field,
    );
});

test('labels and personal keys are found during a rotation of the key, and after it without the old one', async () => {
  const [old, fresh] = [stack.settings.DATA_ENCRYPTION_KEYS, randomBytes(32).toString('base64')];
  const keyed = () => client.createOffer(offerBody(), { headers: { 'Idempotency-Key': 'personal:00123' } });
  const first = await keyed();
  await issuer.restart({ DATA_ENCRYPTION_KEYS: `${fresh},${old}` });
  const dora = await createOffer(issuer, { tags: ['faculty-of-law'] });
  const check = async () => {
    expect(await found({ reference: 'Zoë-00123' })).toEqual([anna.id]);
    expect(await found({ tag: 'faculty-of-law' })).toEqual(idsOf(dora, anna));
    expect(await keyed()).toEqual(first);
  };
  await check();
  expect(await issuer.run('--reencrypt')).toMatchObject({ code: 0 });
  await issuer.restart({ DATA_ENCRYPTION_KEYS: fresh });
  await check();
});

test('among many records, pages miss and repeat none, and read no more than they show', async () => {
  // As the first release stored them: no endsAt. Many share their times, as a cohort does.
  const { endsAt: _end, idempotency: _key, ...original } = await offers().findOne({ _id: cara.id });
  const copies = Array.from({ length: 11_000 }, (_, index) => ({
    ...original,
    _id: randomUUID(),
    phase: ['REVOKED', 'CANCELLED', 'EXPIRED'][index % 3],
    configurationIds: ['old', 'older'],
    createdAt: new Date(1e12 + Math.floor(index / 450)),
    validUntil: new Date('2001-01-01'),
  }));
  await offers().insertMany(copies);
  await eventually(() => client.listCredentials({ expires_before: '2002-01-01' }));

  for (const filter of [{ type: 'old' }, { expires_before: '2002-01-01' }]) {
    const rows = await listAll((page) => client.listCredentials({ ...filter, ...page }));
    expect(idsOf(...rows).sort()).toEqual(copies.map(({ _id }) => _id).sort());
  }
  expect(await client.listCredentials({ type: 'old' })).toMatchObject({
    total_is_exact: false,
    page: { totalElements: 10_020 },
  });
  expect(await client.listCredentials({ type: 'old', page: 54, size: 200 })).toMatchObject({
    total_is_exact: true,
    page: { totalElements: 11_000, totalPages: 55 },
  });

  await stack.db.command({ profile: 2 });
  for (const filter of [
    {},
    { type: 'old' },
    { status: 'CANCELLED' },
    { expires_before: '2002-01-01' },
    { created_until: '2002-01-01' },
    { reference: '.*' },
    { tag: 'cohort-2026' },
  ]) {
    const { next } = await client.listCredentials({ ...filter, page: 0, size: 1 });
    await client.listCredentials({ ...filter, after: next });
  }
  await stack.db.command({ profile: 0 });
  const reads = await stack.db
    .collection('system.profile')
    .find({ 'command.projection.labels': 1 })
    .toArray();
  expect(reads.length).toBeGreaterThanOrEqual(14);
  expect(
    reads
      .filter(({ keysExamined, hasSortStage }) => keysExamined > 50 || hasSortStage)
      .map(({ command, keysExamined }) => [command.hint, keysExamined]),
  ).toEqual([]);
});
