import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { registerPartner } from '@svc-trust/client';
import {
  imageProgram,
  createStatusList,
  OPERATOR_TOKEN,
  runProgram,
  SAVED_FORMS,
  scratchDirectory,
  scratchFile,
  useStack,
} from '@svc-trust/testing';

const stack = useStack();
let registry;
beforeAll(async () => (registry = await stack.registry()));

const NEW_PARTNER = ['--name', 'Boat Club', '--contact-email', 'it@example.org'];
const cli = await imageProgram('svc-trust');
const newPath = () => join(scratchDirectory(), 'new folder', 'role.env');
const countPartners = () => stack.db.collection('registry_partners').countDocuments();

function onboard(role, args, env = { OPERATOR_TOKEN }) {
  const all = [cli, 'onboard', role, '--registry-url', `${registry.url}/`, '--json', ...args];
  const result = runProgram(process.execPath, all, { env });
  return { ...result, ...JSON.parse(result.stdout || '{}') };
}

test('an issuer starts with the env file, and didtoolbox changes the DID with the keys beside it', async () => {
  const out = newPath();
  const { did, outcome, owner } = onboard('issuer', [
    ...NEW_PARTNER,
    '--out',
    out,
    '--external-url',
    'https://issuer.example.org',
  ]);
  expect(outcome).toBe('created');
  const issuer = await stack.start('issuer', () => ({ ENV_FILE: out }));
  expect(await createStatusList(issuer)).toHaveProperty('statusRegistryUrl');

  const updateKey = join(owner, 'id_ed25519');
  expect([out, updateKey, owner].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0]);
  expect(readFileSync(out, 'utf8')).not.toContain(readFileSync(updateKey, 'utf8').split('\n')[1]);
  const log = scratchFile(
    (await registry.api.get(`/api/v1/did/${did.slice(-36)}/did.jsonl`).responseType('blob')).body,
  );
  const args = [resolve('dist/didtoolbox.js'), 'update', '-d', log, '-s', updateKey, '--add-assert', 'next'];
  expect(runProgram(process.execPath, args, { cwd: scratchDirectory() })).toMatchObject({ status: 0 });
});

test('a registered partner needs no operator token, and can choose did:webvh', async () => {
  const { partnerId, application } = await registerPartner({
    registryUrl: registry.url,
    operatorToken: OPERATOR_TOKEN,
    name: 'Shop',
    contactEmail: 'it@example.org',
  });
  const env = {
    SVC_PARTNER_ID: partnerId,
    SVC_CUSTOMER_KEY: application.customer_key,
    SVC_CUSTOMER_SECRET_FILE: scratchFile(`${application.customer_secret}\n`),
  };
  const out = newPath();
  expect(onboard('verifier', ['--out', out, '--method', 'did:webvh:1.0'], env).did).toMatch(/^did:webvh:/);
  await (
    await stack.start('verifier-oid4vp', () => ({ ENV_FILE: out }))
  ).operations
    .get('/health/ready')
    .expect(200);
});

test('a second run changes nothing, and lost settings come back with the same DID', async () => {
  const out = newPath();
  const { did } = onboard('trust-anchor', [...NEW_PARTNER, '--out', out]);
  const [content, partners] = [readFileSync(out, 'utf8'), await countPartners()];
  for (const save of Object.values(SAVED_FORMS)) {
    writeFileSync(out, save(content));
    expect(onboard('trust-anchor', ['--out', out], {})).toMatchObject({ did, outcome: 'unchanged' });
  }
  expect(onboard('issuer', [...NEW_PARTNER, '--out', out])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has no ISSUER_ID'),
  });
  rmSync(out);
  expect(onboard('issuer', [...NEW_PARTNER, '--out', out]).stderr).toContain('keys of another role');
  expect(onboard('trust-anchor', ['--out', out], {})).toMatchObject({ did, outcome: 'restored' });
  expect([readFileSync(out, 'utf8'), await countPartners()]).toEqual([content, partners]);
});

test('a second run fails while the DID does not resolve', async () => {
  const out = newPath();
  const { did } = onboard('verifier', [...NEW_PARTNER, '--out', out]);
  await stack.db.collection('registry_identifiers').deleteOne({ _id: did.slice(-36) });
  expect(onboard('verifier', ['--out', out], {})).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/holds a DID that does not resolve: .*404/),
  });
});

test('with --once, a partner gets a second DID only if the first is named', () => {
  const again = (...flags) =>
    onboard('issuer', [
      '--name=Choir',
      '--contact-email=it@example.org',
      '--once',
      '--out',
      newPath(),
      ...flags,
    ]);
  const { did } = again();
  expect(again()).toMatchObject({ status: 1, stderr: expect.stringContaining(`has a DID already: ${did}`) });
  expect(again(`--replaces=${did}`)).toMatchObject({ outcome: 'created' });
});

test.each([
  ['no destination', () => NEW_PARTNER, { OPERATOR_TOKEN }, /--out <env file> or --secret/],
  [
    'a destination that cannot be written',
    () => [...NEW_PARTNER, '--out', join(scratchFile(''), 'x')],
    { OPERATOR_TOKEN },
    /EEXIST|ENOTDIR/,
  ],
  ['a bad Secret name', () => [...NEW_PARTNER, '--secret=../x'], { OPERATOR_TOKEN }, /--secret: /],
  [
    'no kubectl',
    () => [...NEW_PARTNER, '--secret=x'],
    { OPERATOR_TOKEN, PATH: '', KUBECONFIG: 'none' },
    /needs kubectl/,
  ],
  ['no name', () => ['--out', newPath()], { OPERATOR_TOKEN }, /needs --name and --contact-email/],
  ['no credentials', () => [...NEW_PARTNER, '--out', newPath()], {}, /set OPERATOR_TOKEN/],
  [
    'a wrong token',
    () => [...NEW_PARTNER, '--out', newPath()],
    { OPERATOR_TOKEN: 'x'.repeat(20) },
    /401: the operator token is not valid/,
  ],
])('with %s, it says so and registers nothing', async (_case, args, env, reason) => {
  const partners = await countPartners();
  expect(onboard('issuer', args(), env)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^\{"error":.*\}\n$/),
    stderr: expect.stringMatching(reason),
  });
  expect(await countPartners()).toBe(partners);
});
