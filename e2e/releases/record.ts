// `npm run record-release -- <commit>`: runs that commit, and records its contract and the data that it writes.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BSON, MongoClient } from 'mongodb';
import { contractOf } from './contract';
import { fillStack } from './fill-stack';
import { FOLDER, PORTS } from './recordings';

const git = (...args) => execFileSync('git', args, { encoding: 'utf8' }).trim();
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

const METADATA = {
  batch_credential_issuance: { batch_size: 3 },
  credential_configurations_supported: {
    'demo-id': { format: 'dc+sd-jwt', vct: 'demo-id-v1' },
    second: { format: 'dc+sd-jwt', vct: 'second-v1' },
  },
};

async function dumpDatabases({ namespace, ports }) {
  const client = new MongoClient(`mongodb://127.0.0.1:${ports.mongodb}/?directConnection=true`);
  const databases = {};
  for (const { name } of (await client.db().admin().listDatabases()).databases) {
    if (!name.startsWith(namespace)) continue;
    databases[name] = {};
    for (const collection of await client.db(name).collections()) {
      const indexes = (await collection.indexes()).filter((index) => index.name !== '_id_');
      databases[name][collection.collectionName] = { indexes, documents: await collection.find().toArray() };
    }
  }
  await client.close();
  return databases;
}

async function recordData(checkout) {
  const home = join(checkout, '.local');
  mkdirSync(home, { recursive: true });
  const secret = () => randomBytes(32).toString('base64url');
  const fresh = { formatVersion: 1, namespace: `recorded-${randomBytes(3).toString('hex')}`, ports: PORTS };
  writeFileSync(
    join(home, 'state.json'),
    JSON.stringify({ ...fresh, operatorToken: secret(), sealingKey: secret() }),
  );
  writeFileSync(join(home, 'metadata.json'), JSON.stringify(METADATA));
  const launcher = spawn(process.execPath, ['tools/bootstrap/run.js', 'start'], {
    cwd: checkout,
    stdio: 'inherit',
    env: {
      // Without these, the stack starts stores of its own.
      ...Object.fromEntries(
        Object.entries(process.env).filter(([name]) => !/^(MONGODB|REDIS|AMQP|SVC|PUBLIC)_/.test(name)),
      ),
      METADATA_CONFIG_FILE: join(home, 'metadata.json'),
      // The test moves the stored dates forward, but it cannot move a signed one.
      STATUS_LIST_VALIDITY_SEC: String(2 ** 31 - 1),
    },
  });
  const ended = once(launcher, 'exit');
  const frozen = [];
  try {
    while (!existsSync(join(home, 'stack.json'))) {
      if (launcher.exitCode !== null) throw new Error('The release did not start.');
      await sleep(500);
    }
    const stack = readJson(join(home, 'stack.json'));
    // A process group: RabbitMQ's is a script with the server below it.
    const held = await fillStack(stack, (name) => {
      frozen.push(-stack.pids[name]);
      process.kill(frozen.at(-1), 'SIGSTOP');
    });
    const state = readJson(join(home, 'state.json'));
    const databases = await dumpDatabases(state);
    return { recordedAt: new Date(), state: { ...state, ports: PORTS }, metadata: METADATA, held, databases };
  } finally {
    for (const group of frozen) process.kill(group, 'SIGCONT');
    launcher.kill('SIGINT');
    await ended;
  }
}

const [revision] = process.argv.slice(2);
if (!revision) throw new Error('Name the commit: npm run record-release -- <commit>');
const commit = git('rev-parse', '--short=7', `${revision}^{commit}`);
const checkout = mkdtempSync(join(tmpdir(), 'svc-release-'));
try {
  git('clone', '--quiet', '.', checkout);
  git('-C', checkout, 'checkout', '--quiet', commit);
  const data = await recordData(checkout);
  const folder = join(FOLDER, commit);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'data.json'), `${BSON.EJSON.stringify(data, undefined, 1)}\n`);
  writeFileSync(join(folder, 'contract.json'), `${JSON.stringify(contractOf(checkout), undefined, 1)}\n`);
  console.log(`Recorded ${folder}`);
} finally {
  rmSync(checkout, { recursive: true, force: true });
}
