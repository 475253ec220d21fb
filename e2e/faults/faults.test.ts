import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { parseJwt } from '@svc-trust/crypto';
import {
  clientsOf,
  LOOPBACK,
  offerCredential,
  provideStatusList,
  Receiver,
  CORE_SERVICES,
  vouchForIssuer,
} from '@svc-trust/stack';
import {
  dcql,
  eventually,
  offerBody,
  OPERATOR_TOKEN,
  publishedStatuses,
  sleep,
  tally,
  useMockServer,
} from '@svc-trust/testing';
import { collect, present, readRequest } from '@svc-trust/wallet';
import { Redis } from 'ioredis';
import { Installation, MEMBERS, replicasOf } from './installation';
import { Traffic, WORK } from './traffic';

jest.setTimeout(300_000);
const TIMEOUT_MS = 120_000;
const UNKNOWN = '00000000-0000-4000-8000-000000000000';
const REPLICAS = CORE_SERVICES.flatMap(replicasOf);

const installation = new Installation();
const hanging = useMockServer();
const killed = [];
let ecosystem, receiver, traffic;

beforeAll(async () => {
  await installation.start();
  const { urls, issuer, anchor } = installation;
  ecosystem = {
    apis: clientsOf((service) => ({ url: urls[service] })),
    issuerDid: issuer.did,
    anchor: { did: anchor.did, trust_registry_uri: urls['trust-list'] },
    allowInsecureLoopback: true,
    receiver: { address: LOOPBACK, port: 0, host: LOOPBACK },
  };
  receiver = await Receiver.register(ecosystem, 'faults');
  await vouchForIssuer(ecosystem);
  traffic = new Traffic(ecosystem, await provideStatusList(ecosystem), {
    portalUrl: urls['partner-portal'],
    issuerUrl: urls.issuer,
  });
  await recovery();
}, 600_000);

afterAll(async () => {
  await traffic?.stop();
  await receiver?.close().catch(() => undefined);
  await installation.stop();
});

async function health(path) {
  const statusOf = (name) =>
    fetch(`${installation.operationsUrls[name]}/health/${path}`).then(
      (answer) => answer.json(),
      () => ({}),
    );
  return Object.fromEntries(await Promise.all(REPLICAS.map(async (name) => [name, await statusOf(name)])));
}

/** Every replica has all its stores, and every kind of work goes through again. Nothing died but what was killed. */
async function recovery() {
  await eventually(async () => {
    await sleep(250);
    expect(installation.restarts.length).toBeGreaterThanOrEqual(killed.length);
    const unwell = Object.entries(await health('ready')).filter(
      ([, { status, dependencies }]) => status !== 'ready' || Object.values(dependencies).includes('down'),
    );
    expect(unwell).toEqual([]);
  }, TIMEOUT_MS);
  const before = { ...traffic.completed };
  await eventually(
    () => expect(WORK.filter((work) => traffic.completed[work] < before[work] + 2)).toEqual([]),
    TIMEOUT_MS,
  );
  expect(tally(installation.restarts)).toEqual(tally(killed));
}

async function kill(...names) {
  killed.push(...names);
  installation.signal(names, 'SIGKILL');
  await recovery();
}

/** The freeze lasts until `observe` is done, so an answer that waits for the store never comes. */
async function whileFrozen(names, observe) {
  installation.signal(names, 'SIGSTOP');
  try {
    await Promise.all([observe(), sleep(6000)]);
  } finally {
    installation.signal(names, 'SIGCONT');
  }
  await recovery();
}

/** Each probe is [service, path, body]. It goes to both replicas. */
async function expectOutage(...probes) {
  const ask = async (name, path, body) => {
    const { status, headers } = await fetch(installation.replicaUrls[name] + path, {
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
      headers: { 'content-type': 'application/json', authorization: `Bearer ${OPERATOR_TOKEN}` },
    });
    return { name, status, retryAfter: headers.get('retry-after') };
  };
  const answers = await Promise.all(
    probes.flatMap(([service, ...request]) => replicasOf(service).map((name) => ask(name, ...request))),
  );
  expect(answers).toMatchObject(answers.map(({ name }) => ({ name, status: 503, retryAfter: '2' })));
  expect(tally(Object.values(await health('live')).map(({ status }) => status))).toEqual({
    live: REPLICAS.length,
  });
}

const WRITES = [
  [
    'verifier-management',
    '/management/api/verifications',
    { accepted_issuer_dids: ['did:web:a.example'], dcql_query: dcql() },
  ],
  ['issuer', '/management/api/credentials', offerBody()],
  ['registry-authoring', '/management/api/partners', { name: 'Partner', contact_email: 'it@example.org' }],
];
const READS = [
  ['registry-authoring', `/api/v1/statuslist/${UNKNOWN}.jwt`],
  ['verifier-oid4vp', `/oid4vp/api/request-object/${UNKNOWN}`],
  ['trust-list', '/api/v1/truststatements/did:web:a.example'],
  ['webhook-dispatcher', '/management/api/webhook-endpoints'],
  ['partner-portal', '/directory'],
];

async function keepsWorking(...works) {
  const before = { ...traffic.completed };
  await eventually(
    () => expect(works.filter((work) => traffic.completed[work] < before[work] + 3)).toEqual([]),
    TIMEOUT_MS,
  );
}

describe('under steady traffic, all recovers by itself after', () => {
  test('a webhook endpoint starts to hang, for the rest of the run', async () => {
    hanging.routes.set('*', () => undefined);
    await ecosystem.apis.webhooks.createEndpoint({ url: hanging.url });
    await eventually(() => expect(hanging.requests.length).toBeGreaterThan(0));
    await recovery();
  });

  test.each(CORE_SERVICES)('SIGKILL of one replica of %s, and then of both', async (service) => {
    await kill(replicasOf(service)[0]);
    await kill(...replicasOf(service));
  });

  test('SIGKILL of the MongoDB primary', async () => kill(await installation.primary()));
  test('SIGKILL of all of MongoDB', () => kill(...MEMBERS));
  test('SIGKILL of Redis', () => kill('redis'));
  test('SIGKILL of RabbitMQ', () => kill('rabbitmq'));

  test('a step-down of the primary', async () => {
    const former = await installation.primary();
    await eventually(() =>
      installation.mongo.db('admin').command({ replSetStepDown: 15, secondaryCatchUpPeriodSecs: 10 }),
    );
    await recovery();
    expect(await installation.primary()).not.toBe(former);
  });

  test('a freeze of the primary, for which another member stands in', async () =>
    whileFrozen([await installation.primary()], () => keepsWorking(...WORK)));

  test('a freeze of both secondaries, in which writes get 503', async () => {
    const primary = await installation.primary();
    await whileFrozen(
      MEMBERS.filter((name) => name !== primary),
      () => expectOutage(...WRITES),
    );
  });

  test('a freeze of all of MongoDB, in which every service answers 503 and stays live', () =>
    whileFrozen(MEMBERS, async () => {
      await expectOutage(...WRITES, ...READS);
      await expectOutage(...WRITES, ...READS);
    }));

  test('a freeze of Redis, in which nonces get 503 and verification goes on', () =>
    whileFrozen(['redis'], () =>
      Promise.all([expectOutage(['issuer', '/oid4vci/api/nonce', {}]), keepsWorking('verify')]),
    ));

  test('a freeze of RabbitMQ, in which all work goes on', () =>
    whileFrozen(['rabbitmq'], () => Promise.all([keepsWorking(...WORK), sleep(15_000)])));

  test('flushes of Redis', async () => {
    const redis = new Redis(installation.stores.REDIS_URL);
    for (let flush = 0; flush < 30; flush++) await sleep(100, await redis.flushall());
    redis.disconnect();
    await recovery();
  });

  test('the registry is taken away, in which a revocation gets 202 and a valid credential is refused', async () => {
    const { apis } = ecosystem;
    const held = await collect((await offerCredential(ecosystem, traffic.statusList)).offer_deeplink);
    const { verification_deeplink: deeplink } = await apis.verifier.createVerification({
      accepted_issuer_dids: [ecosystem.issuerDid],
      dcql_query: dcql(),
    });
    const request = await readRequest(deeplink);
    const unpublished = () =>
      traffic.ledger.credentials.filter(({ published }) => published === false).length;
    const before = unpublished();
    await whileFrozen(replicasOf('registry-authoring'), async () => {
      await expect(present(request, held)).rejects.toMatchObject({
        code: expect.stringMatching(/unresolvable/),
      });
      await eventually(() => expect(unpublished()).toBeGreaterThan(before), TIMEOUT_MS);
    });
  });
});

describe('afterwards', () => {
  const repeated = (values) => Object.entries(tally(values)).filter(([, count]) => count > 1);
  const entryOf = ({ held }) => held.credential.claims.status.status_list;
  const statusesOf = async (entries) => {
    const statuses = [];
    for (const uri of new Set(entries.map((entry) => entry.uri)))
      statuses.push(
        ...(await publishedStatuses(
          uri,
          entries.filter((entry) => entry.uri === uri).map(({ idx }) => idx),
        )),
      );
    return tally(statuses);
  };
  let ledger, decided;

  beforeAll(async () => {
    await traffic.stop();
    ({ ledger } = traffic);
    decided = ledger.verifications.filter(({ verdicts }) => verdicts.length > 0);
    const counts = Object.entries(ledger).map(([name, { length }]) => `${length} ${name}`);
    process.stderr.write(`The ledger: ${counts.join(', ')}; ${traffic.failures} rounds met a fault\n`);
  });

  test('no answer was one that a fault does not excuse, and no service logged an error of its own', () => {
    expect(ledger.unexpected.slice(0, 5)).toEqual([]);
    expect(traffic.failures).toBeGreaterThan(0);
    const lines = REPLICAS.flatMap((name) =>
      readFileSync(installation.supervisor.logPath(name), 'utf8').split('\n'),
    );
    expect(lines.filter((line) => /"message":"(unexpected error|crashed)"/.test(line)).slice(0, 5)).toEqual(
      [],
    );
  });

  test('every answered verification and offer is stored, and each result is the one that was answered', async () => {
    const { verifier, issuer } = ecosystem.apis;
    for (const { id, verdicts } of ledger.verifications) {
      const { wallet_response: response } = await verifier.getVerification(id);
      if (verdicts.length > 0) expect([id, response?.error_code]).toEqual([id, ...verdicts]);
    }
    const phases = new Map();
    for (const id of ledger.offers) phases.set(id, (await issuer.getStatus(id)).phase);
    for (const { id, revoked, revocationAsked } of ledger.credentials)
      expect(revoked ? ['REVOKED'] : revocationAsked ? ['ISSUED', 'REVOKED'] : ['ISSUED']).toContain(
        phases.get(id),
      );
    expect(decided.map(({ verdicts }) => verdicts[0])).toEqual(
      expect.arrayContaining([null, 'credential_revoked']),
    );
  });

  test('every answered result, issuance and revocation was announced, though another endpoint hung', async () => {
    const subjects = [
      ...decided.map(({ id }) => id),
      ...ledger.credentials.flatMap(({ id, revoked }) => [
        `${id} ISSUED`,
        ...(revoked ? [`${id} REVOKED`] : []),
      ]),
    ];
    const lost = await Promise.all(
      subjects.map((subject) =>
        receiver.eventFor(subject, undefined, TIMEOUT_MS).then(
          () => [],
          () => subject,
        ),
      ),
    );
    expect(lost.flat()).toEqual([]);
  });

  test('every answered revocation is published, and no other credential is revoked', async () => {
    const statements = ledger.statements.filter(({ revoked }) => revoked);
    const revoked = [
      ...ledger.credentials.filter((credential) => credential.revoked).map(entryOf),
      ...ledger.renewable.flatMap(({ revoked, entries }) => (revoked ? entries : [])),
      ...statements.map(
        ({ statement }) => parseJwt(statement.split('~')[0], 'it').payload.status.status_list,
      ),
    ];
    await eventually(
      async () => expect(await statusesOf(revoked)).toEqual({ 1: revoked.length }),
      TIMEOUT_MS,
    );
    const untouched = ledger.credentials.filter(({ revocationAsked }) => !revocationAsked).map(entryOf);
    expect(await statusesOf(untouched)).toEqual({ 0: untouched.length });
  });

  test('no index, code, nonce or refresh token was used twice', () => {
    const entries = [
      ...ledger.credentials.map(entryOf),
      ...ledger.renewable.flatMap((record) => record.entries),
    ];
    expect(repeated(entries.map(({ uri, idx }) => `${uri} ${idx}`))).toEqual([]);
    expect([repeated(ledger.refreshTokens), ledger.refreshTokens.length > 10]).toEqual([[], true]);
    expect([
      repeated(ledger.codes),
      repeated(ledger.nonces),
      repeated(ledger.credentials.map(({ id }) => id)),
    ]).toEqual([[], [], []]);
  });

  test('nothing was accepted after its revocation was answered with 200', async () => {
    const late = ledger.verifications.filter(({ afterRevocation }) => afterRevocation);
    expect(late.length).toBeGreaterThan(10);
    for (const { id } of late)
      expect((await ecosystem.apis.verifier.getVerification(id)).state).not.toBe('SUCCESS');
  });
});
