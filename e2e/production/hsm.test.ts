import { beforeAll, expect, test } from '@jest/globals';
import {
  createFaultyHsm,
  createHsmToken,
  createOffer,
  describeWithHsm,
  eventually,
  newSigner,
  sleep,
  times,
  useStack,
} from '@svc-trust/testing';
import { collect, IssuanceSession, readOffer } from '@svc-trust/wallet';

const stack = useStack();

describeWithHsm('an HSM that misbehaves', () => {
  let hsm, issuer;
  beforeAll(async () => {
    hsm = createFaultyHsm();
    const identity = await stack.onboard();
    const token = createHsmToken({ issuer: identity.keys.assertion });
    issuer = await stack.issuer(
      { ...token, SDJWT_KEY: '', STATUS_LIST_KEY: '', HSM_KEY_ID: 'issuer', HSM_MODULE_PATH: hsm.modulePath },
      identity,
    );
  });

  /** Returns a function that asks for the credential. */
  async function walletFor({ deeplink }) {
    const session = await IssuanceSession.start(await readOffer(deeplink), { dpop: false });
    return async (signal) =>
      fetch(session.offer.metadata.credential_endpoint, {
        method: 'POST',
        headers: { authorization: `Bearer ${session.accessToken}`, 'content-type': 'application/json' },
        body: JSON.stringify({
          credential_configuration_id: 'demo-id',
          proofs: { jwt: await session.proveKeys([newSigner()]) },
        }),
        signal,
      });
  }

  test.each(['C_SignInit', 'C_Sign'])(
    'a stuck %s gives 503, leaves the service live but unready, and passes by itself',
    async (call) => {
      const ask = await walletFor(await createOffer(issuer));
      hsm.begin(`stuck-${call}`);
      const refused = await ask();
      expect([refused.status, await refused.text()]).toEqual([503, expect.stringContaining('HSM')]);
      await issuer.operations.get('/health/live').expect(200);
      await eventually(() => issuer.operations.get('/health/ready').expect(503));
      expect((await issuer.operations.get('/metrics')).text).toMatch(/^svc_dependency_up{.*"hsm".*} 0$/m);

      hsm.end(`stuck-${call}`);
      await eventually(() => issuer.operations.get('/health/ready').expect(200));
      expect((await ask()).status).toBe(200);
    },
  );

  test('no issuance is recorded for a wallet that has left', async () => {
    const offer = await createOffer(issuer);
    const [ask, leaving] = [await walletFor(offer), new AbortController()];
    hsm.begin('stuck-C_Sign');
    const before = hsm.count('C_SignInit');
    const asked = ask(leaving.signal).catch(() => undefined);
    await eventually(() => expect(hsm.count('C_SignInit')).toBeGreaterThan(before));
    leaving.abort();
    await asked;
    await offer.phase();
    hsm.end('stuck-C_Sign');

    // Signatures take turns, so the first one is over when this one is.
    await collect((await createOffer(issuer)).deeplink);
    expect([await offer.phase(), (await ask()).status]).toEqual(['IN_PROGRESS', 200]);
  });

  test('a PIN that is refused is tried once, and the service turns unready', async () => {
    const wallets = await times(8, async () => walletFor(await createOffer(issuer)));
    const logins = hsm.count('C_Login');
    hsm.begin('changed-pin');
    for (const ask of wallets) expect((await ask()).status).toBe(503);
    await eventually(() => expect(issuer.log()).toContain('check HSM_USER_PIN, and restart'));
    // Time for two more probes.
    await sleep(2500);
    await issuer.operations.get('/health/ready').expect(503);
    expect(hsm.count('C_Login')).toBe(logins + 1);
    hsm.end('changed-pin');
  });

  test("the token's final try is left to its owner", async () => {
    const logins = hsm.count('C_Login');
    hsm.begin('final-try');
    await expect(issuer.restart()).rejects.toThrow('one more wrong PIN would lock the token');
    expect(hsm.count('C_Login')).toBe(logins);
  });
});
