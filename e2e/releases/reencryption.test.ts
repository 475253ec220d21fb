import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parseStorageKey, StorageCipher } from '@svc-trust/crypto';
import { SERVICES } from '@svc-trust/service';
import { reencrypt } from '@svc-trust/stores';
import { useStack } from '@svc-trust/testing';
import { BSON } from 'mongodb';
import { FOLDER, RELEASES } from './recordings';

const stack = useStack();

// A field that no service lists as encrypted would be lost with the old key.
test('--reencrypt reaches every encrypted value that the latest release wrote', async () => {
  const { databases, state } = BSON.EJSON.parse(
    readFileSync(`${FOLDER}/${RELEASES.at(-1)}/data.json`, 'utf8'),
  );
  for (const [name, { documents }] of Object.values(databases).flatMap(Object.entries))
    await stack.db.collection(name).insertMany(documents);
  const cipher = new StorageCipher([randomBytes(32), parseStorageKey(state.sealingKey)]);
  const countsByKey = async () => {
    const all = await Promise.all(
      (await stack.db.collections()).map((collection) => collection.find().toArray()),
    );
    return cipher.keyIds.map((id) => JSON.stringify(all).split(`"v1.${id}.`).length - 1);
  };
  const [, total] = await countsByKey();
  expect(total).toBeGreaterThan(30);

  for (const name of SERVICES) {
    const { service } = await import(`../../services/${name}/src/service`);
    expect(await reencrypt(stack.db, service.encrypted, cipher)).toMatchObject({ left: 0 });
  }
  expect(await countsByKey()).toEqual([total, 0]);
});
