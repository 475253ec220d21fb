import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import {
  createOffer,
  createStatusList,
  dcql,
  startVerification,
  useStack,
  verdictOn,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const stack = useStack();
const oldKey = stack.settings.DATA_ENCRYPTION_KEYS;
const newKey = randomBytes(32).toString('base64');

test('keys that open none of the stored data stop the start, and the doctor names them', async () => {
  const issuer = await stack.issuer({ MONGODB_DATABASE: `${stack.namespace}-wrong` });
  await createOffer(issuer);
  const doctor = await issuer.run('--doctor', { DATA_ENCRYPTION_KEYS: newKey });
  expect(doctor).toEqual({
    code: 1,
    stdout: expect.stringContaining('DATA_ENCRYPTION_KEYS: it opens none of the stored data'),
  });
  await expect(issuer.restart({ DATA_ENCRYPTION_KEYS: newKey })).rejects.toThrow(
    'opens none of the stored data',
  );
  await expect(issuer.restart({ DATA_ENCRYPTION_KEYS: '' })).rejects.toThrow(
    'not set, but the stored data is encrypted',
  );
});

test('a missing key and a misspelt setting are named at the start, without the value', async () => {
  const dispatcher = await stack.dispatcher({
    MONGODB_DATABASE: `${stack.namespace}-clear`,
    DATA_ENCRYPTION_KEYS: '',
    DATA_ENCRYPTION_KEY: newKey,
  });
  for (const output of [dispatcher.log(), (await dispatcher.run('--doctor')).stdout]) {
    expect(output).toContain(
      'DATA_ENCRYPTION_KEY: it is no setting, and has no effect; did you mean DATA_ENCRYPTION_KEYS?',
    );
    expect(output).toContain('stored in the clear');
    expect(output).not.toContain(newKey);
  }
});

test('after --reencrypt, the old key can be retired and open work goes on', async () => {
  const [issuer, verifier] = await Promise.all([stack.issuer(), stack.verifier()]);
  const offer = await createOffer(issuer, {
    status_lists: [(await createStatusList(issuer)).statusRegistryUrl],
  });
  const verification = await startVerification(verifier, {
    accepted_issuer_dids: [issuer.identity.did],
    dcql_query: dcql(),
  });

  expect(await issuer.run('--reencrypt', { DATA_ENCRYPTION_KEYS: newKey })).toEqual({
    code: 1,
    stdout: expect.stringContaining('lacks the keys'),
  });
  const both = { DATA_ENCRYPTION_KEYS: `${newKey},${oldKey}` };
  for (const service of [issuer, verifier.wallet]) {
    expect(await service.run('--reencrypt', both)).toEqual({
      code: 0,
      stdout: expect.stringMatching(/anew: [1-9].*only the first key/),
    });
    expect((await service.run('--reencrypt', both)).stdout).toContain('anew: 0.');
  }
  await Promise.all(
    [issuer, verifier.wallet, verifier.management].map((service) =>
      service.restart({ DATA_ENCRYPTION_KEYS: newKey }),
    ),
  );
  expect((await verification.read()).dcql_query).toMatchObject(dcql());
  expect(await verdictOn(verifier, (await collect(offer.deeplink))[0])).toBeNull();
});
