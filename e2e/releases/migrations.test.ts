import { describe, expect, test } from '@jest/globals';
import { issuerSettings } from '@svc-trust/client';
import { DEMO_METADATA } from '@svc-trust/stack';
import { DataFormat } from '@svc-trust/stores';
import { createOffer, expectRefusal, OFFERS, runProgram, times, useStack } from '@svc-trust/testing';

const stack = useStack();
const records = () => stack.db.collection('data_formats');

describe('a migration to a made-up format', () => {
  const MIGRATIONS = [
    { to: 3, collection: 'notes', pipeline: [{ $set: { words: { $split: ['$title', ' '] } } }] },
    { to: 2, collection: 'notes', pipeline: [{ $set: { title: '$name' } }, { $unset: 'name' }] },
  ];
  const release = (newest, owner = 'notes') => new DataFormat(stack.db, owner, newest);

  test('waits for the last old replica, loses no concurrent write, can be repeated, and shuts old releases out', async () => {
    const notes = stack.db.collection('notes');
    await notes.insertMany(
      Array.from({ length: 300 }, (_, _id) => ({ _id, formatVersion: 1, name: 'a b', reads: 0 })),
    );
    const [old, upgraded] = [release(1), release(3)];
    await Promise.all([old.announce(), upgraded.announce()]);
    await expect(release(3).migrate(MIGRATIONS, 0)).rejects.toThrow('finish the upgrade first');
    await upgraded.announce();
    expect([upgraded.current, await notes.countDocuments({ formatVersion: 1 })]).toEqual([1, 300]);

    await records().updateOne(
      { _id: 'notes', 'replicas.newest': 1 },
      { $set: { 'replicas.$.until': new Date(0) } },
    );
    const writes = times(300, (_id) => notes.updateOne({ _id }, { $inc: { reads: 1 } }));
    expect(await release(3).migrate(MIGRATIONS, 0)).toBe(600);
    await writes;
    expect(await notes.countDocuments({ formatVersion: 3, words: ['a', 'b'], reads: 1, name: null })).toBe(
      300,
    );
    expect(await release(3).migrate(MIGRATIONS, 0)).toBe(0);

    await upgraded.announce();
    expect(upgraded.current).toBe(3);
    await expect(old.announce()).rejects.toThrow(/has format version 3, .* reads up to 1/);
    expect(old.isReadable).toBe(false);
  });

  test('never succeeds together with the start of an old replica', async () => {
    const outcomes = await times(30, async (index) => {
      const both = [release(1, `race${index}`).announce(), release(2, `race${index}`).migrate([], 0)];
      return (await Promise.allSettled(both)).filter(({ status }) => status === 'fulfilled').length;
    });
    expect(outcomes).toEqual(Array(30).fill(1));
  });
});

test('a service refuses a newer record and a newer database by name, and so do its doctor and its migration', async () => {
  const issuer = await stack.issuer();
  const env = {
    ...DEMO_METADATA,
    ...stack.settings,
    ...issuerSettings(issuer.identity, (await stack.registry()).url, issuer.url),
  };
  const command = (name) => runProgram(process.execPath, ['dist/svc-trust.js', name, 'issuer'], { env });
  expect(command('migrate')).toMatchObject({
    status: 0,
    stdout: 'The data has format version 1. Records changed: 0.\n',
  });

  const offer = await createOffer(issuer);
  await stack.db.collection('issuer_offers').updateOne({ _id: offer.id }, { $set: { formatVersion: 99 } });
  for (const answer of [await issuer.api.get(`${OFFERS}/${offer.id}`), await offer.patch('CANCELLED')])
    expectRefusal(answer, 503, 'temporarily_unavailable', 'a record in issuer_offers has format version 99');
  expect((await stack.db.collection('issuer_offers').findOne({ _id: offer.id })).phase).toBe('OFFERED');

  await records().updateOne({ _id: 'issuer' }, { $set: { current: 99 } });
  await expect(issuer.restart()).rejects.toThrow(/exit code 78[^]*has format version 99.*restore a backup/);
  for (const name of ['doctor', 'migrate'])
    expect(command(name)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('has format version 99'),
    });
});
