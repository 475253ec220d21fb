import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import { identify } from '@svc-trust/bootstrap';
import { onboard } from '@svc-trust/client';
import {
  dcql,
  eventually,
  scratchDirectory,
  scratchFile,
  startVerification,
  testRun,
  times,
  useForwardProxy,
  useScripts,
} from '@svc-trust/testing';
import supertest from 'supertest';

jest.setTimeout(600_000);

const script = useScripts();
const proxy = useForwardProxy();

const alive = (pids) => Object.keys(pids).filter((name) => identify(pids[name]).started);

async function occupy(url) {
  const server = createServer();
  await once(server.listen(Number(new URL(url).port), '127.0.0.1'), 'listening');
  return server.unref();
}

/** The local addresses, in the kernel's hex, on which these processes listen. */
function listeningAddresses(pids) {
  const linkOf = (path) => (existsSync(path) ? readlinkSync(path) : '');
  const sockets = pids.flatMap((pid) =>
    readdirSync(`/proc/${pid}/fd`).map((fd) => linkOf(`/proc/${pid}/fd/${fd}`)),
  );
  const rows = ['tcp', 'tcp6']
    .filter((table) => existsSync(`/proc/net/${table}`))
    .flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'));
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter((row) => row[3] === '0A' && sockets.includes(`socket:[${row[9]}]`))
    .map((row) => row[1].split(':')[0]);
}

const THE_LOOP =
  /SUCCESS \{"given_name":"Sample","birth_date":"1990-04-12"\}[^]*"type":"verification\.completed".*"state":"SUCCESS"[^]*FAILED credential_revoked/;

describe('npm start, with stores of its own', () => {
  const home = scratchDirectory('stack-');
  let launcher, first, verification;

  test('shows SUCCESS with the disclosed claims, the webhook and then credential_revoked, and stays up', async () => {
    // With no conda, Docker or servers on PATH, the run's own stores are the only ones there are.
    launcher = script('start', home, {
      VERIFICATION_TTL_SEC: '4321',
      // This start runs the build in dist, as a user's does.
      SVC_TRUST_PROGRAMS: '',
      ...(process.env.MONGODB_URL && testRun().stores),
    });
    first = await launcher.ready();
    expect(launcher.output).toMatch(THE_LOOP);
    for (const url of Object.values(first.urls)) expect(launcher.output).toContain(url);
    expect(Object.keys(first.urls)).toEqual([
      'registry',
      'issuer',
      'verifierManagement',
      'verifierWallet',
      'trustList',
      'webhooks',
      'portal',
      'signIn',
    ]);
    expect([first.issuerDid, first.verifierDid, first.trustAnchorDid]).toEqual(
      Array(3).fill(expect.stringMatching(/^did:webvh:\w+:localhost%3A\d+:/)),
    );
    await supertest(first.urls.registry)
      .get('/management/api/partners')
      .auth(first.operatorToken, { type: 'bearer' })
      .expect(200);
    await supertest(first.demoShopUrl)
      .get('/sign-in')
      .expect('location', new RegExp(`^${first.urls.signIn}/`));
    expect(alive(first.pids)).toEqual(Object.keys(first.pids));
    expect(new Set(Object.values(first.pids)).size).toBeGreaterThanOrEqual(6);
  });

  (process.platform === 'linux' ? test : test.skip)('listens on loopback only', () => {
    const addresses = listeningAddresses(Object.values(first.pids));
    expect(addresses.length).toBeGreaterThanOrEqual(12);
    expect(
      addresses.filter((address) => !['0100007F', '00000000000000000000000001000000'].includes(address)),
    ).toEqual([]);
  });

  test('passes its environment on', async () => {
    const verifier = {
      management: { api: supertest(first.urls.verifierManagement) },
      wallet: { url: first.urls.verifierWallet },
    };
    verification = await startVerification(verifier, {
      accepted_issuer_dids: [first.issuerDid],
      dcql_query: dcql(),
      jwt_secured_authorization_request: true,
    });
    expect(verification.request.exp - verification.request.iat).toBeCloseTo(4321, -2);
  });

  test('names the running stack to a second start, and to a reset', async () => {
    for (const second of [script('start', home), script('reset', home)]) {
      expect([await second.ended, second.output]).toEqual([1, expect.stringContaining('running already')]);
    }
    expect(launcher.stack()).toEqual(first);
  });

  test('starts a service or a store that dies again', async () => {
    const victims = ['verifier-management', 'mongodb'].filter((name) => first.pids[name]);
    for (const name of victims) process.kill(first.pids[name], 'SIGKILL');
    await eventually(
      async () => expect(await verification.read()).toMatchObject({ state: 'PENDING' }),
      90_000,
    );
    const { pids } = launcher.stack();
    expect(victims.filter((name) => pids[name] !== first.pids[name])).toEqual(victims);
  });

  test('after a crash of the launcher, ends what was left, and has the same data and ports', async () => {
    const { pids } = launcher.stack();
    await launcher.signal('SIGKILL');
    launcher = script('start', home, process.env.MONGODB_URL ? testRun().stores : {});
    const second = await launcher.ready();
    expect(launcher.output).toMatch(/Ended what a crashed run left behind: .*issuer/);
    expect(launcher.output).toMatch(THE_LOOP);
    expect(alive(pids)).toEqual([]);
    expect({ ...second, pids: {} }).toEqual({ ...first, pids: {} });
    expect(await verification.read()).toMatchObject({ state: 'PENDING' });
  });

  test('ends everything at Ctrl-C, a frozen process too', async () => {
    const { pids } = launcher.stack();
    process.kill(pids.issuer, 'SIGSTOP');
    expect(await launcher.signal('SIGINT')).toBe(0);
    expect([alive(pids), existsSync(join(home, 'stack.json'))]).toEqual([[], false]);
    expect(readFileSync(join(home, 'logs', 'issuer.log'), 'utf8')).toContain('"message":"stopped"');
  });

  test("names the registry's port when it is in use", async () => {
    const squatter = await occupy(first.urls.registry);
    const blocked = script('start', home);
    expect([await blocked.ended, blocked.output]).toEqual([
      1,
      expect.stringContaining(`Port ${new URL(first.urls.registry).port} is in use`),
    ]);
    squatter.close();
  });

  test('npm run demo takes stores from the environment, moves a service whose port is in use, and exits with 0', async () => {
    const squatter = await occupy(first.urls.issuer);
    const demo = script('demo', home, testRun().stores);
    expect([await demo.ended, demo.output]).toEqual([0, expect.stringMatching(THE_LOOP)]);
    expect(demo.output).toMatch(/MongoDB: from MONGODB_URL[^]*is in use, so issuer gets port/);
    squatter.close();
  });

  test('npm run demo exits with 1 when the loop fails', async () => {
    const demo = script('demo', home, { ...testRun().stores, ACCEPTED_REGISTRY_HOSTS: 'registry.example' });
    expect([await demo.ended, demo.output]).toEqual([
      1,
      expect.stringMatching(/The trust loop failed: .*ACCEPTED_REGISTRY_HOSTS/),
    ]);
  });

  test('npm run demo needs no proxy for its own hosts, and shows the warnings about a file', async () => {
    const types = { 'demo-id': { format: 'dc+sd-jwt', vct: 'demo-id-v1', colour: 'red' } };
    const demo = script('demo', home, {
      ...testRun().stores,
      HTTP_PROXY: proxy.url,
      NO_PROXY: 'other.example',
      METADATA_CONFIG_FILE: scratchFile({ credential_configurations_supported: types }),
    });
    expect([await demo.ended, demo.output, proxy.seen]).toEqual([0, expect.stringMatching(THE_LOOP), []]);
    expect(demo.output).toMatch(/Warning from issuer: METADATA_CONFIG_FILE: \S+colour: /);
  });

  test('a stack that has did:tdw identities keeps them', async () => {
    launcher = script('start', home, testRun().stores);
    const { urls, operatorToken } = await launcher.ready();
    const partner = {
      registryUrl: urls.registry,
      operatorToken,
      name: 'Earlier',
      contactEmail: 'a@example.org',
    };
    const [issuer, verifier, anchor] = await times(3, () => onboard(partner));
    await launcher.signal('SIGINT');
    const path = join(home, 'state.json');
    writeFileSync(
      path,
      JSON.stringify({ ...JSON.parse(readFileSync(path)), identities: { issuer, verifier, anchor } }),
    );

    launcher = script('start', home, testRun().stores);
    expect([(await launcher.ready()).issuerDid, issuer.did]).toEqual([
      issuer.did,
      expect.stringMatching(/^did:tdw:/),
    ]);
    expect(launcher.output).toMatch(THE_LOOP);
    expect(launcher.output).toContain('keeps its did:tdw identities');
    await launcher.signal('SIGINT');
  });

  test('npm run reset clears it', async () => {
    expect(await script('reset', home, testRun().stores).ended).toBe(0);
    expect(readdirSync(home)).toEqual([]);
  });
});

describe('without the servers', () => {
  function bareMachine(programs = {}) {
    const bin = scratchDirectory();
    if (process.platform !== 'linux') symlinkSync('/bin/ps', join(bin, 'ps'));
    for (const [name, body] of Object.entries(programs)) {
      writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`);
      chmodSync(join(bin, name), 0o755);
    }
    return { PATH: bin, XDG_CACHE_HOME: scratchDirectory(), MAMBA_EXE: '', CONDA_EXE: '' };
  }

  test('one message says what to install, also where Docker has no engine', async () => {
    const launcher = script(
      'start',
      scratchDirectory('stack-'),
      bareMachine({ docker: '[ "$1" = compose ]' }),
    );
    expect([await launcher.ended, launcher.output]).toEqual([
      1,
      expect.stringMatching(
        /Missing: MongoDB, Redis, RabbitMQ[^]*micromamba[^]*Docker[^]*PATH[^]*MONGODB_URL/,
      ),
    ]);
  });

  test('a store in the environment that does not answer is named', async () => {
    const launcher = script('start', scratchDirectory('stack-'), {
      ...testRun().stores,
      REDIS_URL: 'redis://127.0.0.1:1',
    });
    expect([await launcher.ended, launcher.output]).toEqual([
      1,
      expect.stringContaining('Redis at REDIS_URL cannot be used'),
    ]);
  });

  // The script stands in for Docker's client only: it shows what the launcher asks of it, not that the images work.
  test('Docker Compose is asked for the store that is missing, and to take it down at Ctrl-C', async () => {
    const [home, calls] = [scratchDirectory('stack-'), join(scratchDirectory(), 'calls')];
    const machine = bareMachine({ docker: `echo "$* port=$SVC_REDIS_PORT" >> '${calls}'` });
    const launcher = script('start', home, { ...testRun().stores, REDIS_URL: '', ...machine });
    await eventually(() =>
      expect(readFileSync(calls, 'utf8')).toMatch(
        /--file \S*docker\/compose\.yaml up --detach redis port=\d+/,
      ),
    );
    expect(await launcher.signal('SIGINT')).toBe(130);
    expect(readFileSync(calls, 'utf8').trim().split('\n').at(-1)).toMatch(/ down port=$/);
  });
});
