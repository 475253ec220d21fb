import { setImmediate as turn } from 'node:timers/promises';
import { afterAll, describe, expect, jest, test } from '@jest/globals';
import { tally, TcpProxy, testRun, times } from '@svc-trust/testing';
import { batched } from './batched';
import { batchedInserts, batchedLookups, batchedUpdates } from './batched-operations';
import { createMongoClient, isDuplicateKey, isMongodbOutage, openCollection } from './mongodb';

const outcomes = async (calls) =>
  (await Promise.allSettled(calls)).map(({ value, reason }) => reason ?? value);

test('calls of one turn share a run, and a later call never joins a run that has started', async () => {
  const runs = [];
  const call = batched(
    (inputs) =>
      new Promise((resolve) =>
        runs.push({ inputs, finish: () => resolve(inputs.map((input) => 2 * input)) }),
      ),
  );
  const first = [call(1), call(2)];
  await turn();
  const later = call(3);
  runs[0].finish();
  expect(await Promise.all(first)).toEqual([2, 4]);
  while (runs.length < 2) await turn();
  runs[1].finish();
  expect([await later, runs.map(({ inputs }) => inputs)]).toEqual([6, [[1, 2], [3]]]);
});

test('a run that is stuck holds up no later call', async () => {
  const call = batched(([input]) =>
    input === 'stuck' ? new Promise(() => undefined) : Promise.resolve([input]),
  );
  void call('stuck');
  await turn();
  expect(await call('next')).toBe('next');
});

describe('on MongoDB', () => {
  const clients = [];
  afterAll(() => Promise.all(clients.map((client) => client.close())));
  async function open(url = testRun().stores.MONGODB_URL) {
    clients.push(createMongoClient(url, 'test'));
    const db = clients.at(-1).db(`test-batched-${process.pid}`);
    const collection = await openCollection(db, `c${clients.length}`, [
      { key: { 'at.code': 1 }, unique: true, sparse: true },
    ]);
    return {
      collection,
      insert: batchedInserts(collection),
      update: batchedUpdates(collection),
      find: batchedLookups(collection, 'at.code'),
    };
  }

  test('each call gets its own outcome, and a refusal fails no other', async () => {
    const { collection, insert, update, find } = await open();
    const inserted = await outcomes(
      ['a', 'a', 'b'].map((code, _id) => insert({ _id, at: { code }, absent: undefined })),
    );
    expect(inserted.map(isDuplicateKey)).toEqual([false, true, false]);
    expect(await Promise.all(['b', 'none', 'a', 'b'].map(find))).toEqual(
      [2, undefined, 0, 2].map((_id) => (_id === undefined ? _id : { _id, at: { code: _id ? 'b' : 'a' } })),
    );
    const updated = await outcomes([
      update({ filter: { _id: 9 }, update: { $set: { a: 1 } } }),
      update({ filter: { _id: 0 }, update: { $set: { 'at.code': 'b' } } }),
      update({ filter: { _id: 2 }, update: { $set: { a: 1, absent: undefined } } }),
    ]);
    expect([updated[0], isDuplicateKey(updated[1]), updated[2]]).toEqual([false, true, true]);
    expect(await collection.findOne({ _id: 2 })).toStrictEqual({ _id: 2, at: { code: 'b' }, a: 1 });
  });

  test('of many conditional updates in one batch, exactly one wins', async () => {
    const { collection, insert, update } = await open();
    await insert({ _id: 1, winner: null });
    const won = await times(600, (winner) =>
      update({ filter: { _id: 1, winner: null }, update: { $set: { winner } } }),
    );
    expect([tally(won), won.indexOf(true)]).toEqual([
      { true: 1, false: 599 },
      (await collection.findOne({})).winner,
    ]);
  });

  test.each(['cut', 'freeze'])('after a %s, every call fails as an outage', async (fault) => {
    const link = await TcpProxy.to(testRun().stores.MONGODB_URL);
    const { insert, update, find } = await open(link.url);
    link[fault]();
    const calls = [1, 2].flatMap((_id) => [
      insert({ _id }),
      update({ filter: { _id }, update: { $set: { a: 1 } } }),
      find('a'),
    ]);
    expect((await outcomes(calls)).map(isMongodbOutage)).toEqual(Array(6).fill(true));
    link.restore();
  });
});

test('after a large run the next one gathers for a moment, and after a small one it does not', async () => {
  jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick'] });
  try {
    const runs = [];
    const call = batched((inputs) => Promise.resolve(inputs).finally(() => runs.push(inputs)));
    const nextTurn = () => new Promise((resolve) => setImmediate(resolve));
    await Promise.all([1, 2, 3, 4].map(call));
    const later = [
      call(5),
      nextTurn()
        .then(nextTurn)
        .then(() => call(6)),
    ];
    for (let turn = 0; turn < 4; turn++) await nextTurn();
    await jest.advanceTimersByTimeAsync(10);
    await Promise.all(later);
    await call(7);
    expect(runs).toEqual([[1, 2, 3, 4], [5, 6], [7]]);
  } finally {
    jest.useRealTimers();
  }
});
