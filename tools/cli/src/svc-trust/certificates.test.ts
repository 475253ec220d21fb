// `pki`, and `wallet` and `inspect` with what it makes.
import { execFile } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { drivingLicenceQuery, euPidQuery, over18Query, verifierClient } from '@svc-trust/client';
import {
  describeWith,
  eventually,
  runProgram,
  SAVED_FORMS,
  imageProgram,
  scratchDirectory,
  scratchFile,
  useMockServer,
  useStack,
} from '@svc-trust/testing';

const [stack, server, cwd] = [useStack(), useMockServer(), scratchDirectory()];
const cli = await imageProgram('svc-trust');
const textOf = (path) => readFileSync(join(cwd, path), 'utf8');
const run = (line, ...more) =>
  new Promise((done) =>
    execFile(
      process.execPath,
      [cli, ...line.split(' '), ...more],
      { cwd, env: { ALLOW_INSECURE_LOOPBACK: 'true' } },
      (error, stdout, stderr) => done({ code: error?.code ?? 0, output: stdout + stderr }),
    ),
  );
const succeed = async (...args) => expect(await run(...args)).toMatchObject({ code: 0 });
const failure = (cause) => ({ code: 1, output: expect.stringContaining(cause) });

let verifier;
beforeAll(async () => {
  await succeed(`pki init --country de --crl-base-url ${server.url} --organisation`, 'Müller, Söhne + Co');
  server.routes.set('/issuer-ca.crl', (_, res) => res.end(readFileSync(join(cwd, 'pki/issuer-ca.crl'))));
  const X509_CERTIFICATE_CHAIN_FILE = join(cwd, 'pki/reader.pem');
  const wallet = await stack.start('verifier-oid4vp', () => ({
    X509_CERTIFICATE_CHAIN_FILE,
    X509_SIGNING_KEY_FILE: join(cwd, 'pki/reader.key'),
    TRUST_REFRESH_INTERVAL_SEC: '1',
  }));
  verifier = verifierClient(
    await stack.start('verifier-management', () => ({
      EXTERNAL_URL: wallet.url,
      X509_CERTIFICATE_CHAIN_FILE,
    })),
  );
  for (const kind of ['mdl', 'pid', 'pid-sd-jwt', 'age']) await succeed(`wallet sample ${kind}`);
});

async function verify(dcql_query, profile = 'haip', trusted = 'pki/verifier-ca.pem') {
  const isMdoc = dcql_query.credentials[0].format === 'mso_mdoc';
  const { id, verification_deeplink: deeplink } = await verifier.createVerification({
    profile,
    dcql_query,
    trusted_certificates: [{ certificate: textOf('pki/issuer-ca.pem'), iso_profile: isMdoc }],
  });
  const presented = await run(
    `wallet present ${profile === 'haip' ? `--trusted-certificate ${trusted} ` : ''}${deeplink}`,
  );
  return { presented, result: await verifier.getVerification(id, { include: 'evidence' }) };
}

describe('wallet', () => {
  test.each([
    ['age', over18Query(), 'eu-age'],
    ['age', over18Query({ from: 'driving-licence' }), 'haip'],
    ['licence', drivingLicenceQuery(), 'haip'],
    ['pid_mdoc', euPidQuery(), 'haip'],
    ['pid_sd_jwt', euPidQuery({ format: 'dc+sd-jwt' }), 'haip'],
  ])(
    'answers the ready-made query for %s with a sample, which meets the ISO profile',
    async (id, query, profile) => {
      const { result } = await verify(query, profile);
      expect(result).toMatchObject({
        state: 'SUCCESS',
        wallet_response: { credential_subject_data: { [id]: [{}] } },
      });
    },
  );

  test('tells a verifier under another root nothing', async () => {
    expect(await verify(euPidQuery(), 'haip', 'pki/issuer-ca.pem')).toMatchObject({
      presented: { code: 1 },
      result: { state: 'PENDING' },
    });
  });
});

describe('inspect', () => {
  let result, token, transcript;
  const inspect = (file, root = 'pki/issuer-ca.pem', ...more) =>
    run(`inspect ${file} --trusted-certificate ${root}`, ...more);
  beforeAll(async () => {
    ({ result } = await verify(drivingLicenceQuery()));
    [token] = /[\w-]{800,}/.exec(JSON.stringify(result.evidence));
    transcript = ['--session-transcript', result.evidence.session_transcript];
  });

  test('explains an mdoc, and verifies it offline from the evidence', async () => {
    expect(await run('inspect', token)).toEqual({
      code: 0,
      output: expect.stringMatching(/An mdoc[^]*org.iso.18013.5.1.mDL/),
    });
    expect(await inspect(scratchFile(result), undefined, '--iso-profile')).toMatchObject({ code: 0 });
  });

  test.each(Object.entries(SAVED_FORMS))('takes files that are saved as: %s', async (_, save) => {
    const [file, root] = [token, textOf('pki/issuer-ca.pem')].map((text) => scratchFile(save(text)));
    expect(await inspect(file, root, ...transcript)).toMatchObject({ code: 0 });
  });

  test('never exits with 0 under a certificate unless it has verified something', async () => {
    const request = { response_uri: 'https://verifier.example', nonce: 'n' };
    for (const input of [{ ...result, evidence: undefined }, result.verification_deeplink, request])
      expect(await inspect(scratchFile(input))).toEqual(failure('nothing to verify'));
  });

  test('takes the CBOR itself', async () => {
    writeFileSync(join(cwd, 'mdoc.cbor'), Buffer.from(token, 'base64url'));
    expect(await inspect('mdoc.cbor', undefined, ...transcript)).toMatchObject({ code: 0 });
  });

  test('exits with 1 under another root, at another time, and with another transcript or none', async () => {
    const file = scratchFile(token);
    expect(await inspect(file, 'pki/verifier-ca.pem', ...transcript)).toEqual(failure('issuer_not_accepted'));
    expect(
      await inspect(
        file,
        undefined,
        ...transcript,
        '--at',
        new Date(Date.now() + 40 * 86_400_000).toISOString(),
      ),
    ).toEqual(failure('jwt_expired'));
    expect(await inspect(file, undefined, '--session-transcript', '83f6f6f6')).toEqual(
      failure('holder_binding_mismatch'),
    );
    expect(await inspect(file)).toEqual(failure('transcript'));
  });
});

describe('pki', () => {
  test('keeps keys private, and overwrites none', async () => {
    expect(statSync(join(cwd, 'pki/issuer-ca.key')).mode & 0o777).toBe(0o600);
    expect(await run('pki init')).toEqual(failure('is not empty'));
    expect(await run('pki issue reader --name reader')).toEqual(failure('exists'));
  });

  test.each([
    ['pki init --dir new --country Germany', 'two letters'],
    ['pki init --dir new --dns-name https://shop.example', 'leave out the scheme'],
    ['pki issue signer --name ../up', 'letters, digits'],
    ['pki crl --dir missing', 'svc-trust pki init'],
    ['pki crl --revoke pki/issuer-ca.pem', 'is no signer or reader'],
  ])('refuses %s', async (line, cause) => {
    expect(await run(line)).toEqual({ code: expect.any(Number), output: expect.stringContaining(cause) });
  });

  describeWith('openssl')('as OpenSSL reads it,', () => {
    const openssl = (line) => {
      const { stdout, stderr } = runProgram('openssl', line.split(' '), { cwd });
      return stdout + stderr;
    };

    test('a further reader is sound, until it is revoked', async () => {
      const check = () =>
        openssl(
          'verify -x509_strict -crl_check -CAfile pki/verifier-ca.pem -CRLfile pki/verifier-ca.crl -verify_hostname shop.example pki/shop.pem',
        );
      await succeed('pki issue reader --name shop --dns-name shop.example');
      expect(check()).toBe('pki/shop.pem: OK\n');
      await succeed('pki crl --revoke pki/shop.pem');
      await succeed('pki crl');
      expect(check()).toContain('certificate revoked');
      expect(openssl('asn1parse -inform der -in pki/verifier-ca.crl')).not.toMatch(/l= +0 cons/);
    });

    test('a request is signed by the new key, and has the name as text', async () => {
      await succeed(
        'pki request reader --organisation Example --country DE --dns-name shop.example --name',
        'Shop, O=Other',
      );
      expect(openssl('req -in x509.csr -verify -noout -text')).toMatch(
        /CN ?= ?"Shop, O=Other"[^]*1\.0\.18013\.5\.1\.6[^]*DNS:shop.example/,
      );
      expect(openssl('req -in x509.csr -verify -noout')).toContain('verify OK');
      expect(openssl('req -in x509.csr -noout -pubkey')).toBe(openssl('pkey -in x509.key -pubout'));
    });
  });

  test("a revoked document signer's credentials are refused", async () => {
    const refreshes = () => server.requestsTo('/issuer-ca.crl').length;
    await succeed('pki crl --revoke pki/document-signer.pem');
    const before = refreshes();
    await eventually(() => expect(refreshes()).toBeGreaterThan(before + 1));
    expect((await verify(euPidQuery())).result.wallet_response).toMatchObject({
      error_code: 'issuer_not_accepted',
      error_description: expect.stringContaining('is revoked'),
    });
  });
});
