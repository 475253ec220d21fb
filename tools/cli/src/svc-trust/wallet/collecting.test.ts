import { execFile } from 'node:child_process';
import { expect, test } from '@jest/globals';
import {
  ForeignCertificate,
  imageProgram,
  scratchDirectory,
  scratchFile,
  useStack,
} from '@svc-trust/testing';

const [stack, cwd, cli] = [useStack(), scratchDirectory(), await imageProgram('svc-trust')];
const wallet = (...args) =>
  new Promise((done) =>
    execFile(
      process.execPath,
      [cli, 'wallet', ...args],
      { cwd, env: { ALLOW_INSECURE_LOOPBACK: 'true' } },
      (error, stdout, stderr) => done({ code: error?.code ?? 0, output: stdout + stderr }),
    ),
  );
const failure = (cause) => ({ code: 1, output: expect.stringContaining(cause) });

test('the wallet signs in, attests itself and renews at an issuer under haip', async () => {
  const root = await ForeignCertificate.root();
  const { pem, keyPem } = await root.issue();
  const { url } = await stack.certifiedIssuer({
    ISSUER_PROFILE: 'haip',
    WALLET_ATTESTERS_FILE: scratchFile({ certificates: [root.pem] }),
  });
  const attested = [
    '--attester-certificate',
    scratchFile(pem + root.pem),
    '--attester-key',
    scratchFile(keyPem),
  ];
  const request = ['request', url, 'demo-age', '--account', 'colleague'];

  expect(await wallet('renew', 'demo-age')).toEqual(failure('no refresh token for the type "demo-age"'));
  expect(await wallet(...request)).toEqual(failure('OAuth-Client-Attestation'));
  expect(await wallet(...request, ...attested.slice(0, 2))).toEqual(failure('go together'));
  expect(await wallet(...request, ...attested)).toMatchObject({ code: 0 });
  // A third token shows that the file keeps the newest: the first has ended by then.
  for (const count of ['2', '1', '1'])
    expect(await wallet('renew', 'demo-age', '--count', count, ...attested)).toMatchObject({ code: 0 });
  const held = JSON.parse((await wallet('list', '--json')).output);
  expect(held.map(({ claims }) => claims['eu.europa.ec.av.1'])).toEqual(
    Array(5).fill({ age_over_18: false }),
  );
});
