import { execFile } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { exportPublicJwk, generatePrivateKey, parsePrivateKey, parsePublicKey } from '@svc-trust/crypto';
import {
  imageProgram,
  describeVectors,
  SAVED_FORMS,
  scratchDirectory,
  stateOf,
  useMockServer,
} from '@svc-trust/testing';

const URL = 'https://registry.example/api/v1/did/18fa7c77';
const server = useMockServer();

const program = await imageProgram('didtoolbox');

function folder() {
  const cwd = scratchDirectory();
  const run = (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [program, ...args], { cwd, env: {} }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );
  const write = (name, content) => writeFileSync(join(cwd, name), content);
  return {
    run,
    write,
    path: (name) => join(cwd, name),
    read: (name) => readFileSync(join(cwd, name), 'utf8'),
    newUpdateKey: (name) => write(name, generatePrivateKey('EdDSA').export({ type: 'pkcs8', format: 'pem' })),
    /** Runs a command that prints a log, and keeps that as did.jsonl. */
    log: async (command, ...args) => {
      const result = await run(command, ...(command === 'create' ? [] : ['-d', 'did.jsonl']), ...args);
      expect(result).toMatchObject({ code: 0 });
      write('did.jsonl', result.stdout);
      return stateOf(result.stdout);
    },
  };
}

const failure = (cause) => ({ code: 1, stdout: '', stderr: expect.stringContaining(cause) });
const namesIn = (ids) => ids.map((id) => id.split('#')[1]);

test('create prints one did:tdw:0.3 line and writes three key pairs', async () => {
  const { run, read, path } = folder();
  const { stdout } = await run('create', '--identifier-registry-url', URL);
  expect(stdout.split('\n')).toHaveLength(2);
  const [versionId, time, parameters, { value }, proofs] = JSON.parse(stdout);
  const did = `did:tdw:${parameters.scid}:registry.example:api:v1:did:18fa7c77`;
  const [updateKey] = parameters.updateKeys;
  expect([versionId, time]).toEqual([expect.stringMatching(/^1-Qm/), expect.stringMatching(/:\d\dZ$/)]);
  expect(parameters).toEqual({
    method: 'did:tdw:0.3',
    scid: expect.any(String),
    updateKeys: [expect.stringMatching(/^z6Mk/)],
    portable: false,
  });
  expect(value).toEqual({
    '@context': ['https://www.w3.org/ns/did/v1', 'https://w3id.org/security/jwk/v1'],
    id: did,
    authentication: [`${did}#auth-key-01`],
    assertionMethod: [`${did}#assert-key-01`],
    verificationMethod: ['auth-key-01', 'assert-key-01'].map((kid) => ({
      id: `${did}#${kid}`,
      controller: did,
      type: 'JsonWebKey2020',
      publicKeyJwk: { ...exportPublicJwk(parsePrivateKey(read(`.didtoolbox/${kid}`))), kid },
    })),
  });
  expect(proofs).toEqual([
    {
      type: 'DataIntegrityProof',
      cryptosuite: 'eddsa-jcs-2022',
      created: time,
      verificationMethod: `did:key:${updateKey}#${updateKey}`,
      proofPurpose: 'authentication',
      challenge: versionId,
      proofValue: expect.any(String),
    },
  ]);
  const names = ['assert-key-01', 'auth-key-01', 'id_ed25519'];
  expect(readdirSync(path('.didtoolbox')).sort()).toEqual(names.flatMap((name) => [name, `${name}.pem`]));
  for (const name of names) {
    expect(statSync(path(`.didtoolbox/${name}`)).mode & 0o777).toBe(0o600);
    expect(exportPublicJwk(parsePublicKey(read(`.didtoolbox/${name}.pem`)))).toEqual(
      exportPublicJwk(parsePrivateKey(read(`.didtoolbox/${name}`))),
    );
  }
});

test('keys are overwritten only by force, and never by a command that fails', async () => {
  const { run, log, read, path } = folder();
  await log('create', '-u', URL);
  const key = read('.didtoolbox/id_ed25519');
  expect(await run('create', '-u', URL)).toEqual(failure('--force-overwrite'));
  expect(await run('create', '-u', 'https://192.0.2.1/a', '-f')).toEqual(failure('IP address'));
  expect(await run('create', '-u', URL, '-f', '-a', '../outside')).toEqual(failure('key name'));
  expect(read('.didtoolbox/id_ed25519')).toBe(key);
  chmodSync(path('.didtoolbox/id_ed25519'), 0o644);
  await log('create', '-u', URL, '--force-overwrite');
  expect(read('.didtoolbox/id_ed25519')).not.toBe(key);
  expect(statSync(path('.didtoolbox/id_ed25519')).mode & 0o777).toBe(0o600);
});

describe.each(['did:tdw:0.3', 'did:webvh:1.0'])('%s', (method) => {
  test('keys are added, removed, named anew and rotated; then the DID is ended', async () => {
    const { run, log, newUpdateKey } = folder();
    expect(await log('create', '-u', URL, '-m', method)).toMatchObject({ method });
    expect(namesIn((await log('update', '--add-assert', 'second')).document.assertionMethod)).toEqual([
      'assert-key-01',
      'second',
    ]);
    expect(namesIn((await log('update', '--remove-key', 'assert-key-01')).document.assertionMethod)).toEqual([
      'second',
    ]);
    newUpdateKey('next');
    const { document } = await log('update', '-t', 'login,.didtoolbox/second.pem', '-v', 'next');
    expect([namesIn(document.authentication), document.assertionMethod]).toEqual([['login'], []]);
    expect(await run('deactivate', '-d', 'did.jsonl')).toEqual(
      failure('entry 5 of the DID log breaks the rule "unauthorized-key"'),
    );
    expect(await log('deactivate', '-s', 'next')).toMatchObject({ deactivated: true, updateKeys: [] });
    expect(JSON.parse((await run('verify', 'did.jsonl')).stdout)).toMatchObject({ deactivated: true });
    expect(await run('update', '-d', 'did.jsonl', '-s', 'next', '--add-auth', 'late')).toEqual(
      failure('deactivated'),
    );
  });

  test('pre-rotation admits the committed key alone', async () => {
    const { run, log, newUpdateKey } = folder();
    ['second', 'third'].forEach(newUpdateKey);
    await log('create', '-u', URL, '-m', method, '-w', 'second');
    const rotateTo = (key) => [method === 'did:tdw:0.3' ? '-v' : '-s', key, '-w', 'third'];
    expect(await run('update', '-d', 'did.jsonl', ...rotateTo('third'))).toEqual(failure('"prerotation"'));
    expect(await log('update', ...rotateTo('second'))).toMatchObject({ entryCount: 2, prerotation: true });
    expect(await log('deactivate', '-s', method === 'did:tdw:0.3' ? 'second' : 'third')).toMatchObject({
      deactivated: true,
    });
  });
});

test.each(Object.entries(SAVED_FORMS))('a log and keys saved %s work as clean ones do', async (_, save) => {
  const { log, read, write } = folder();
  await log('create', '-u', URL);
  const clean = read('did.jsonl');
  // The original tool names its public keys *.pub.
  write('.didtoolbox/auth-key-01.pub', read('.didtoolbox/auth-key-01.pem'));
  for (const name of ['did.jsonl', '.didtoolbox/id_ed25519', '.didtoolbox/auth-key-01.pub'])
    write(name, save(read(name)));
  await log('update', '-s', '.didtoolbox/id_ed25519', '--add-assert', 'more,.didtoolbox/auth-key-01.pub');
  expect(read('did.jsonl').startsWith(clean)).toBe(true);
});

test('resolve prints the document of a valid DID, and fails for any other', async () => {
  const { run, log, read } = folder();
  const { did, document } = await log('create', '-u', `${server.url}/one/`);
  const resolve = (id = did) => run('resolve', id, '--allow-insecure-loopback');
  expect(await resolve()).toEqual(failure('HTTP 404'));
  server.routes.set('*', read('did.jsonl'));
  expect(JSON.parse((await resolve()).stdout)).toEqual(document);
  expect(await resolve(did.replace(/one$/, 'two'))).toEqual(failure(`is that of ${did}`));
  await log('deactivate');
  server.routes.set('*', read('did.jsonl'));
  expect(await resolve()).toEqual(failure('is deactivated'));
});

test('a proof of possession verifies for its DID and nonce alone', async () => {
  const [ours, theirs] = [folder(), folder()];
  const [{ did }] = [await ours.log('create', '-u', URL), await theirs.log('create', '-u', URL)];
  const prove = (key) =>
    ours.run(
      'create-pop',
      '-d',
      'did.jsonl',
      '-k',
      `${did}#assert-key-01`,
      '-s',
      `.didtoolbox/${key}`,
      '-n',
      'challenge',
    );
  const { stdout: jwt } = await prove('assert-key-01');
  const check = ({ run }, nonce) => run('verify-pop', '-d', 'did.jsonl', '-j', jwt, '-n', nonce);
  expect(await check(ours, 'challenge')).toEqual({ code: 0, stdout: `${did}#assert-key-01\n`, stderr: '' });
  expect(await check(ours, 'other')).toEqual(failure('nonce'));
  expect(await check(theirs, 'challenge')).toEqual(
    failure('is not an assertionMethod or authentication key'),
  );
  expect(await prove('auth-key-01')).toEqual(failure('is not the private key'));
});

describeVectors('did', ({ json, path }) => {
  test.each(json('index.json'))(
    'verify finds $file $expect',
    async ({ file, witnessFile, expect: verdict }) => {
      const { code } = await folder().run(
        'verify',
        path(file),
        ...(witnessFile ? ['--witness-file', path(witnessFile)] : []),
      );
      expect(code).toBe(verdict === 'valid' ? 0 : 1);
    },
  );
});
