import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { issuerSettings, trustListSettings, verifierSettings } from '@svc-trust/client';
import { generatePrivateKey, signJwt } from '@svc-trust/crypto';
import { DEMO_METADATA, localUrl } from '@svc-trust/stack';
import {
  createOffer,
  createStatusList,
  dcql,
  eventually,
  imageProgram,
  newSigner,
  OPERATOR_TOKEN,
  SAVED_FORMS,
  scratchDirectory,
  scratchFile,
  startVerification,
  TcpProxy,
  useStack,
} from '@svc-trust/testing';

// Only this build has the services beside it.
const PACKAGED = resolve('dist/svc-trust.js');
const stack = useStack();
const cwd = scratchDirectory();
let cli, registry, issuer, verifier, trustList;

beforeAll(async () => {
  [cli, registry] = await Promise.all([imageProgram('svc-trust'), stack.registry()]);
  [issuer, verifier, trustList] = await Promise.all([stack.issuer(), stack.verifier(), stack.trustList()]);
});

function run(args, { program = cli, env = { ALLOW_INSECURE_LOOPBACK: 'true' }, input = '' } = {}) {
  return new Promise((done) => {
    const child = execFile(process.execPath, [program, ...args], { cwd, env }, (error, stdout, stderr) =>
      done({
        code: error?.code ?? 0,
        stdout,
        stderr,
        json: args.includes('--json') && stdout ? JSON.parse(stdout) : undefined,
      }),
    );
    child.stdin.end(input);
  });
}

test.each([
  'up',
  'demo',
  'reset',
  'serve',
  'onboard',
  'doctor',
  'inspect',
  'wallet',
  'wallet accept',
  'pki',
  'pki init',
])('%s --help has examples', async (command) => {
  expect(await run([...command.split(' '), '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Examples:\n {2}svc-trust /),
  });
});

describe('wallet and inspect', () => {
  let list, offer, token;
  const start = () =>
    startVerification(verifier, {
      accepted_issuer_dids: [issuer.identity.did],
      dcql_query: dcql(),
      jwt_secured_authorization_request: true,
    });

  test('an offer is explained without being used up, and is not wasted on a file that cannot be written', async () => {
    list = (await createStatusList(issuer)).statusRegistryUrl;
    offer = await createOffer(issuer, { status_lists: [list] });
    expect(await run(['inspect', offer.deeplink, '--online', '--json'])).toMatchObject({
      code: 0,
      json: {
        kind: 'offer',
        facts: { Issuer: issuer.url, Types: 'demo-id', Reach: expect.stringContaining('this machine') },
      },
    });
    expect((await run(['wallet', 'accept', offer.deeplink, '--file', join(cwd, 'no', 'file')])).code).toBe(1);
    expect((await run(['wallet', 'accept', offer.deeplink])).stdout).toMatch(
      /^Collected demo-id-v1 \(birth_date, family_name, given_name\)/,
    );
    [{ token }] = (await run(['wallet', 'list', '--json'])).json;
  });

  test('a request is explained, presented to or declined, and its presentation explained', async () => {
    const [accepted, declined] = [await start(), await start()];
    const deeplink = accepted.created.verification_deeplink;
    expect((await run(['inspect', deeplink, '--online'])).stdout).toMatch(
      /Asks for: +test-v1 or demo-id-v1 \(given_name\)/,
    );
    expect((await run(['wallet', 'present', deeplink, '--json'])).json).toEqual({
      outcome: 'Presented',
      redirect_uri: null,
    });
    expect(await run(['wallet', 'present', deeplink])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('expired or been answered'),
    });
    expect((await run(['wallet', 'decline', declined.created.verification_deeplink])).stdout).toBe(
      'Declined\n',
    );
    const evidence = JSON.stringify(await accepted.read('?include=evidence'));
    expect((await run(['inspect', '--json'], { input: evidence })).json).toMatchObject({
      kind: 'presentation',
      problems: [],
      facts: {
        Disclosed: 'given_name',
        'Presented to': verifier.identity.did,
        Nonce: accepted.request.nonce,
      },
    });
  });

  test.each(Object.entries(SAVED_FORMS))(
    'a wrapped credential saved %s reads as the clean one',
    async (_form, save) => {
      const { json } = await run(['inspect', scratchFile(save(token.replace(/.{76}/g, '$&\n'))), '--json']);
      expect(json).toMatchObject({
        kind: 'credential',
        problems: [],
        decoded: { claims: { given_name: 'Sample' } },
      });
    },
  );

  test('--online checks the signature and the status, and a status list shows what is revoked', async () => {
    expect((await run(['inspect', token])).stdout).toContain('not checked; --online');
    expect(await run(['inspect', token, '--online'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/matches the key.*Status now: +valid/s),
    });
    await offer.patch('REVOKED').expect(200);
    expect(await run(['inspect', token, '--online'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Problem: credential_revoked'),
    });
    const { json } = await run(['inspect', list, '--online', '--json']);
    expect(json).toMatchObject({
      kind: 'status-list',
      problems: [],
      facts: { Entries: '1000 of 2 bits', 'Not valid': '1 revoked' },
    });
  });

  test('what is wrong is named, with exit code 1, and a token cannot steer the terminal', async () => {
    const hostile = `${await signJwt({ typ: 'dc+sd-jwt' }, { iss: 'a\x1b[2J\x9b', vct: 'a', exp: 1 }, newSigner())}~`;
    const cases = [
      [hostile, 'jwt_expired'],
      [token.slice(0, -10), 'must end in "~"'],
      ['svc-verify://?client_id=a&request_uri=http://verifier.example/a', 'is not https'],
      ['svc-verify://?client_id=a', 'put it in quotes'],
      ['missing.txt', 'no such file'],
      ['{"offer_deeplink": "openid-credential-offer://?credential_offer=%7B%7D"}', 'it has no grants'],
      ['{"client_id": "a", "response_uri": "http://verifier.example"}', 'it has no query'],
      [`state=a&vp_token=${encodeURIComponent(JSON.stringify({ id: [hostile] }))}`, 'jwt_expired'],
    ];
    for (const [input, cause] of cases) {
      const { code, stdout, stderr } = await run(['inspect', input]);
      expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(cause)]);
      expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
    }
  });
});

const envFile = (settings) =>
  scratchFile(
    Object.entries(settings)
      .map(([name, value]) => `${name}='${value}'\n`)
      .join(''),
  );

describe('doctor', () => {
  const settingsOf = (service) => ({
    ...stack.settings,
    ...DEMO_METADATA,
    ...{
      'registry-authoring': { EXTERNAL_URL: registry.url, OPERATOR_TOKEN },
      issuer: issuerSettings(issuer.identity, registry.url, issuer.url),
      'trust-list': trustListSettings(trustList.identity, registry.url),
      'verifier-management': verifierSettings(verifier.identity, verifier.wallet.url).management,
      'verifier-oid4vp': verifierSettings(verifier.identity, verifier.wallet.url).wallet,
    }[service],
  });
  const doctor = async (service, env = {}, ...args) =>
    run(['--doctor', ...args], {
      program: await imageProgram(service),
      env: { ENV_FILE: envFile(settingsOf(service)), ...env },
    });

  test('is a command of svc-trust too, for which the environment goes before the file', async () => {
    const args = ['doctor', 'issuer', '--env-file', envFile(settingsOf('issuer')), '--json'];
    const doctorWith = (env) => run(args, { program: PACKAGED, env });
    expect(await doctorWith({})).toMatchObject({ code: 0, json: { ok: true } });
    expect(await doctorWith({ EXTERNAL_URL: registry.url })).toMatchObject({ code: 1, json: { ok: false } });
  });

  test.each([
    ['registry-authoring', 'EXTERNAL_URL'],
    [
      'issuer',
      'RabbitMQ, EXTERNAL_URL, ISSUER_ID, SDJWT_KEY, STATUS_LIST_KEY, registry credentials, status API',
    ],
    ['trust-list', 'TRUST_ANCHOR_DID, SIGNING_KEY, registry credentials, status API'],
    ['verifier-management', 'EXTERNAL_URL, VERIFIER_DID, verifier-oid4vp'],
    ['verifier-oid4vp', 'RabbitMQ, EXTERNAL_URL, VERIFIER_DID, SIGNING_KEY'],
    ['webhook-dispatcher', 'RabbitMQ'],
  ])('passes a sound %s', async (service, checks) => {
    const { code, json } = await doctor(service, {}, '--json');
    expect(json.checks.filter(({ ok }) => !ok)).toEqual([]);
    expect([code, json.checks.map(({ check }) => check).join(', ')]).toEqual([
      0,
      `settings, MongoDB, DATA_ENCRYPTION_KEYS, Redis, ${checks}`,
    ]);
  });

  test.each([
    ['a name', () => 'x509_san_dns:shop.example', true],
    ['its DID with a prefix', (did) => `decentralized_identifier:${did}`, true],
    ['another DID', (did) => `${did}0`, false],
  ])(
    'with %s as the client_id in the metadata, knows whether it reaches its verifier',
    async (_name, clientId, ok) => {
      const file = scratchFile({ client_id: clientId(verifier.identity.did) });
      const { wallet } = await stack.verifier({ OPENID_CLIENT_METADATA_FILE: file }, verifier.identity);
      const { json } = await doctor('verifier-management', { EXTERNAL_URL: wallet.url }, '--json');
      expect(json.checks).toContainEqual(expect.objectContaining({ check: 'EXTERNAL_URL', ok }));
    },
  );

  test("shows a metadata file's warnings, and passes", async () => {
    const METADATA_CONFIG_FILE = scratchFile({
      credential_configurations_supported: { a: { format: 'dc+sd-jwt', vct: 'a', scope: 'a' } },
    });
    const { code, stdout } = await doctor('issuer', { METADATA_CONFIG_FILE });
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/^warn +settings: METADATA_CONFIG_FILE: \S+scope: /m),
    ]);
  });

  const cutOff = (name) => async () => {
    const link = await TcpProxy.to(stack.stores[name]);
    link.cut();
    return { [name]: link.url };
  };
  test.each([
    ['issuer', 'MongoDB', cutOff('MONGODB_URL'), /./],
    ['issuer', 'Redis', cutOff('REDIS_URL'), /./],
    ['issuer', 'RabbitMQ', cutOff('AMQP_URL'), /./],
    ['issuer', 'settings', () => ({ EXTERNAL_URL: 'http://issuer.example' }), /is not https/],
    ['issuer', 'EXTERNAL_URL', () => ({ EXTERNAL_URL: registry.url }), /404/],
    [
      'issuer',
      'EXTERNAL_URL',
      () => ({ EXTERNAL_URL: issuer.url.replace('localhost', '127.0.0.1') }),
      /its credential_issuer is/,
    ],
    [
      'issuer',
      'ISSUER_ID',
      () => ({ ACCEPTED_REGISTRY_HOSTS: 'registry.example' }),
      /not in ACCEPTED_REGISTRY_HOSTS/,
    ],
    [
      'issuer',
      'SDJWT_KEY',
      () => ({ SDJWT_KEY: generatePrivateKey('ES256').export({ type: 'sec1', format: 'pem' }) }),
      /does not match/,
    ],
    [
      'issuer',
      'registry credentials',
      () => ({ SVC_STATUS_REGISTRY_CUSTOMER_SECRET: 'wrong' }),
      /secret is wrong/,
    ],
    ['issuer', 'status API', () => ({ SVC_PARTNER_ID: trustList.identity.partnerId }), /does not belong/],
    ['registry-authoring', 'EXTERNAL_URL', () => ({ EXTERNAL_URL: issuer.url }), /something else answers/],
    ['verifier-management', 'EXTERNAL_URL', () => ({ EXTERNAL_URL: verifier.management.url }), /404/],
    [
      'verifier-management',
      'verifier-oid4vp',
      () => ({ MONGODB_DATABASE: `${stack.namespace}-other` }),
      /has never started/,
    ],
  ])('finds the one fault of %s in %s, and has a remedy', async (service, check, change, detail) => {
    const { code, json } = await doctor(service, await change(), '--json');
    expect([code, json.ok, json.checks.filter(({ ok }) => !ok)]).toEqual([
      1,
      false,
      [{ check, ok: false, detail: expect.stringMatching(detail), remedy: expect.stringMatching(/\w{3}/) }],
    ]);
  });

  test('tells a registry from another service while it holds no DID', async () => {
    const empty = { MONGODB_DATABASE: `${stack.namespace}-empty` };
    expect((await doctor('registry-authoring', empty)).code).toBe(0);
    const { stdout } = await doctor('registry-authoring', { ...empty, EXTERNAL_URL: issuer.url });
    expect(stdout).toMatch(/FAIL +EXTERNAL_URL: something else answers/);
  });

  test("checks the portal's provider and backends, in words, and repeats no secret", async () => {
    const { settings } = await stack.portal({ TRUST_LIST_URL: trustList.url });
    const { code, stdout } = await doctor('partner-portal', {
      ...settings,
      OPERATOR_TOKEN: 'a-wrong-operator-token',
    });
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(
        /ok +OIDC_ISSUER_URL.*\nFAIL +registry: .*not valid\n +Remedy: .*\nok +trust list.*\n\n1 of 8 checks failed/,
      ),
    ]);
    expect(stdout).not.toContain('a-wrong-operator-token');
  });
});

test('serve runs a service until SIGTERM, lists its settings, and exits with 78 for a wrong one', async () => {
  expect(await run(['serve', 'issuer'], { program: PACKAGED })).toMatchObject({
    code: 78,
    stderr: expect.stringContaining('MONGODB_URL: not set'),
  });
  expect((await run(['serve', 'issuer', '--settings', '--json'], { program: PACKAGED })).json).toHaveProperty(
    'ISSUER_ID',
  );
  const [PORT, OPERATIONS_PORT] = [
    await stack.ports.take('served'),
    await stack.ports.take('served-operations'),
  ];
  const file = envFile({ ...stack.settings, PORT, OPERATIONS_PORT, LISTEN_ADDRESS: '127.0.0.1' });
  const child = spawn(process.execPath, [PACKAGED, 'serve', 'webhook-dispatcher', '--env-file', file], {
    stdio: 'ignore',
  });
  try {
    await eventually(async () =>
      expect((await fetch(`${localUrl(PORT)}/management/api/webhook-endpoints`)).status).toBe(200),
    );
  } finally {
    child.kill('SIGTERM');
  }
  expect(await once(child, 'exit')).toEqual([0, null]);
  await expect(fetch(localUrl(PORT))).rejects.toThrow();
});
