import { expect, test } from '@jest/globals';
import { createKeySigner, generatePrivateKey, parseJwt, parsePrivateKey } from '@svc-trust/crypto';
import { appendEntry, buildDocument } from '@svc-trust/did';
import {
  createHsmToken,
  createOffer,
  createStatusList,
  dcql,
  describeWithHsm,
  eventually,
  startVerification,
  stateOf,
  times,
  useStack,
} from '@svc-trust/testing';
import { collect, present, readRequest } from '@svc-trust/wallet';

const stack = useStack();
const NO_PEMS = { SIGNING_KEY: '', SDJWT_KEY: '', STATUS_LIST_KEY: '' };

describeWithHsm('PKCS#11, with SoftHSM', () => {
  test('the issuer, the trust list and the verifier run the trust loop with no private key in their settings', async () => {
    const [issuing, vouching, verifying, branch] = await times(4, () => stack.onboard());
    const token = createHsmToken({
      issuer: issuing.keys.assertion,
      anchor: vouching.keys.assertion,
      verifier: verifying.keys.authentication,
      branch: branch.keys.authentication,
    });
    const hsm = (HSM_KEY_ID) => ({
      ...NO_PEMS,
      ...token,
      HSM_KEY_ID,
      MONGODB_DATABASE: `${stack.namespace}-hsm`,
    });
    // In turn: SoftHSM rewrites its token's file at each login, and another process may read it half written.
    const issuer = await stack.issuer(hsm('issuer'), issuing);
    const trustList = await stack.trustList(hsm('anchor'), vouching);
    const verifier = await stack.verifier(hsm('verifier'), verifying);

    await trustList.api
      .post('/management/api/trust-statements')
      .send({ type: 'TrustStatementIssuanceV1', subject: issuing.did, claims: { canIssue: 'demo-id-v1' } })
      .expect(201);
    const offer = await createOffer(issuer, {
      status_lists: [(await createStatusList(issuer)).statusRegistryUrl],
    });
    const batch = await collect(offer.deeplink, { count: 10 });
    const verify = async (turn) => {
      const { created } = await startVerification(verifier, {
        trust_anchors: [{ did: vouching.did, trust_registry_uri: trustList.url }],
        dcql_query: dcql(),
        profile: 'oid4vp-1.0',
        configuration_override: turn % 2 ? { verifier_did: branch.did, key_id: 'branch' } : null,
      });
      return present(await readRequest(created.verification_deeplink, { allowInsecureLoopback: true }), [
        batch[turn],
      ]);
    };
    await times(10, verify);
    await offer.patch('REVOKED').expect(200);
    await expect(verify(0)).rejects.toMatchObject({ code: 'credential_revoked' });
  });

  test.each([
    [{ HSM_USER_PIN: '000000' }, /CKR_PIN_INCORRECT.*HSM_USER_PIN/],
    [{ HSM_KEY_ID: 'other' }, /HSM_KEY_ID: .*"other".*\["wrong"\]/],
    [{ HSM_TOKEN_LABEL: 'other' }, /tokens, \["test"\]/],
    [{ HSM_MODULE_PATH: '/none.so' }, /"\/none.so"/],
    [{}, /HSM_KEY_ID: the key does not match/],
  ])('%j stops the start, by name', async (changes, cause) => {
    const identity = await stack.onboard();
    const settings = {
      ...NO_PEMS,
      ...createHsmToken({ wrong: identity.keys.authentication }),
      HSM_KEY_ID: 'wrong',
      ...changes,
    };
    await expect(stack.trustList(settings, identity)).rejects.toThrow(cause);
  });
});

/** Returns the settings that use it. */
async function publishSecondKey({ did, keys, entryId, partnerId, application }) {
  const registry = await stack.registry();
  const key = generatePrivateKey('ES256');
  const log = await (await fetch(`${registry.url}/api/v1/did/${entryId}/did.jsonl`)).text();
  const document = buildDocument(did, {
    authentication: [],
    assertionMethod: [
      { name: 'assert-key-01', key: parsePrivateKey(keys.assertion) },
      { name: 'assert-key-02', key },
    ],
  });
  const line = await appendEntry(stateOf(log), {
    parameters: {},
    document,
    signer: createKeySigner(parsePrivateKey(keys.update)),
    now: new Date(),
  });
  await registry.api
    .put(`/api/v1/identifier/business-entities/${partnerId}/identifier-entries/${entryId}`)
    .auth(application.access_token, { type: 'bearer' })
    .type('text')
    .send(log + line)
    .expect(200);

  const jwk = JSON.stringify(key.export({ format: 'jwk' }));
  return {
    SDJWT_KEY: jwk,
    STATUS_LIST_KEY: jwk,
    DID_SDJWT_VERIFICATION_METHOD: '#assert-key-02',
    DID_STATUS_LIST_VERIFICATION_METHOD: 'assert-key-02',
  };
}

const kidOf = async ({ statusRegistryUrl }) =>
  parseJwt(await (await fetch(statusRegistryUrl)).text(), 'it').header.kid;

test('after a key rotation, the issuer signs its lists with the new key by itself', async () => {
  const identity = await stack.onboard();
  const issuer = await stack.issuer(
    { SIGNING_KEY_RING: JSON.stringify({ ring: identity.keys.assertion }) },
    identity,
  );
  const { did } = identity;
  const listWith = async (configuration_override) =>
    (
      await issuer.api
        .post('/management/api/status-list')
        .send({ maxLength: 8, config: { bits: 1 }, configuration_override })
    ).body;
  const lists = [
    await listWith(null),
    await listWith({ issuer_did: did }),
    await listWith({ key_id: 'ring' }),
  ];

  const tied = await createOffer(issuer, { configuration_override: { key_id: 'ring' } });
  await issuer.restart(await publishSecondKey(identity));
  // The list that names a key of the ring keeps it until it is told otherwise.
  await issuer.api
    .patch(`/management/api/status-list/${lists[2].id}`)
    .send({ configuration_override: {} })
    .expect(202);
  for (const list of lists)
    await eventually(async () => expect(await kidOf(list)).toBe(`${did}#assert-key-02`));

  const isOldKeyNeeded = async () =>
    (await issuer.api.get('/management/api/signing-keys')).text.includes(`${did}#assert-key-01`);
  expect(await isOldKeyNeeded()).toBe(true);
  await tied.patch('CANCELLED').expect(200);
  await eventually(async () => expect(await isOldKeyNeeded()).toBe(false));
});

test('in a rolling update no list moves back to the old key, and the operator sees when nothing needs it', async () => {
  const identity = await stack.onboard();
  const own = { MONGODB_DATABASE: `${stack.namespace}-rolling` };
  const old = await stack.issuer(own, identity);
  const lists = await times(20, () => createStatusList(old));
  const offers = await times(20, (index) =>
    createOffer(old, { status_lists: [lists[index].statusRegistryUrl] }),
  );
  for (const { deeplink } of offers) await collect(deeplink);
  const [oldKid, newKid] = ['01', '02'].map((number) => `${identity.did}#assert-key-${number}`);
  const keysInUse = async ({ api }) => (await api.get('/management/api/signing-keys')).body.keys;
  expect(await keysInUse(old)).toEqual([{ verification_method: oldKid, status_lists: 20, in_force: 20 }]);

  const next = await stack.issuer({ ...own, ...(await publishSecondKey(identity)) }, identity);
  const kids = async () => [...new Set(await Promise.all(lists.map(kidOf)))];
  await eventually(async () => expect(await kids()).toEqual([newKid]));
  // An old replica that restarts is no rollback, and its revocations are published with the new key.
  await old.restart();
  // The other replica publishes them in its own time. Until then the answer is 202.
  await eventually(() => Promise.all(offers.map((offer) => offer.patch('REVOKED').expect(200))));
  expect(await kids()).toEqual([newKid]);
  expect(await keysInUse(next)).toEqual([{ verification_method: newKid, status_lists: 20, in_force: 0 }]);

  await next.stop();
  await old.restart();
  await eventually(async () => expect(await kids()).toEqual([oldKid]));
});

test('a wrong key that the registry was too late to show makes the service unready, and is logged by name', async () => {
  const [identity, registry] = [await stack.onboard(), await stack.registry()];
  await registry.stop();
  const trustList = await stack.trustList({ SIGNING_KEY: identity.keys.authentication }, identity);
  await registry.restart();
  await eventually(() => trustList.operations.get('/health/ready').expect(503));
  expect(trustList.log()).toContain('SIGNING_KEY: the key does not match');
});
