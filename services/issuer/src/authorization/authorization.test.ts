import { beforeAll, describe, expect, test } from '@jest/globals';
import { randomToken, sha256 } from '@svc-trust/crypto';
import {
  eventually,
  expectRefusal,
  NAMES,
  offerOf,
  OFFERS,
  orderOf,
  publishedStatusesOf,
  refusal,
  sessionFor,
  tally,
  times,
  useClaimsCallback,
  useStack,
} from '@svc-trust/testing';
import { collect, collectAll, demoSignIn, IssuanceSession } from '@svc-trust/wallet';

const REDIRECT = 'wallet://done?own=1';
const [stack, callback] = [useStack(), useClaimsCallback()];
let issuer, replica;
beforeAll(async () => {
  issuer = await stack.certifiedIssuer({ ...callback.settings(), CLAIMS_CALLBACK_TIMEOUT_SEC: '2' });
  replica = await issuer.replica({ WALLET_REDIRECT_URIS: 'wallet://done?own=1, http://127.0.0.1/done' });
}, 120_000);

const post = (path, form, to = issuer) => to.api.post(`/oid4vci/api/${path}`).type('form').send(form);
const pushed = (changes) => ({
  client_id: 'wallet',
  redirect_uri: REDIRECT,
  response_type: 'code',
  scope: 'demo-mdl',
  state: 'a b&c',
  code_challenge: sha256('verifier'),
  code_challenge_method: 'S256',
  ...changes,
});
const authorizeUrl = (query) => `${issuer.url}/oid4vci/api/authorize?${new URLSearchParams(query)}`;
const signIn = async (query, account = 'partner') =>
  Object.fromEntries(new URL(await demoSignIn(account, REDIRECT).open(authorizeUrl(query))).searchParams);
const push = async (changes) => ({
  client_id: 'wallet',
  request_uri: (await post('par', pushed(changes), replica).expect(201)).body.request_uri,
});
const tokenForm = async (changes) => ({
  grant_type: 'authorization_code',
  client_id: 'wallet',
  redirect_uri: REDIRECT,
  code_verifier: 'verifier',
  code: (await signIn(await push(changes))).code,
});
const byItself = (...types) => sessionFor({ issuer, types });
const authorizations = () => stack.db.collection('issuer_authorizations');
const recordOf = (_id) => stack.db.collection('issuer_offers').findOne({ _id });

describe('an offer with a sign-in', () => {
  test('is collected only by the person whom it names, who is then forgotten', async () => {
    const offer = await offerOf(issuer, 'demo-pid', {
      grant: 'authorization_code',
      holder_subject: 'partner',
    });
    await expect(collect(offer.deeplink, { signIn: demoSignIn('colleague') })).rejects.toThrow(
      /access_denied.*another person/,
    );
    expect(JSON.stringify(await recordOf(offer.id))).not.toContain('partner');
    const [held] = await collect(offer.deeplink, { signIn: demoSignIn('partner') });
    expect([held.credential.claims, callback.asked()]).toMatchObject([NAMES, []]);
    expect(await recordOf(offer.id)).not.toHaveProperty('holder');
    await expect(collect(offer.deeplink, { signIn: demoSignIn('partner') })).rejects.toMatchObject(
      refusal(400, 'invalid_request', 'issuer_state'),
    );
  });

  test.each([
    [{ grant: 'authorization_code' }, 'holder_subject: is required'],
    [{ grant: 'pre-authorized_code', holder_subject: 'partner' }, 'cannot be checked'],
    [{ holder_subject: 'partner', tx_code: {} }, 'tx_code'],
  ])('is refused with %j', async (changes, cause) => {
    const body = {
      metadata_credential_supported_id: ['demo-pid'],
      credential_subject_data: NAMES,
      ...changes,
    };
    expectRefusal(await issuer.api.post(OFFERS).send(body), 400, 'invalid_request', cause);
  });
});

describe('an authorization request', () => {
  test('comes back with the code, the state and iss, pushed or not', async () => {
    for (const query of [await push(), pushed()])
      expect(await signIn(query)).toEqual({
        own: '1',
        code: expect.any(String),
        state: 'a b&c',
        iss: issuer.url,
      });
  });

  test.each([
    [{ code_challenge: '' }, 'invalid_request', 'PKCE'],
    [{ code_challenge_method: 'plain' }, 'invalid_request', 'S256'],
    [{ response_type: 'token' }, 'unsupported_response_type', 'use code'],
    [{ scope: 'openid' }, 'invalid_scope', 'proof_of_age'],
    [{ authorization_details: '[{"type":"openid_credential"}]' }, 'invalid_authorization_details', 'unknown'],
    [{ redirect_uri: 'javascript:alert(1)' }, 'invalid_request', 'must be https'],
    [{ redirect_uri: 'http://wallet.example/' }, 'invalid_request', 'must be https'],
    [{ redirect_uri: 'https://other.example/' }, 'invalid_request', 'WALLET_REDIRECT_URIS'],
    [{ request_uri: 'urn:a' }, 'invalid_request', 'request_uri'],
    [{ request: 'a.b.c' }, 'request_not_supported', 'request'],
  ])('with %j is refused', async (changes, code, cause) => {
    expectRefusal(await post('par', pushed(changes), replica), 400, code, cause);
  });

  test('may name any port on loopback', () => push({ redirect_uri: 'http://127.0.0.1:50123/done' }));

  test('works until its sign-in is finished, for its own client, and for 90 s', async () => {
    const [query, old] = [await push(), await push()];
    const open = (given) => issuer.api.get('/oid4vci/api/authorize').query(given);
    await open(query)
      .expect(303)
      .expect('location', /prompt=login/);
    expectRefusal(await open({ ...query, client_id: 'other' }), 400, 'invalid_request', 'client_id');
    await signIn(query);
    await authorizations().updateOne(
      { _id: sha256(old.request_uri) },
      { $set: { createdAt: new Date(Date.now() - 91_000) } },
    );
    for (const given of [query, old]) expectRefusal(await open(given), 400, 'invalid_request_uri');
  });

  test("that is refused shows a person a page, on which the wallet's text stays text", async () => {
    const { status, text } = await issuer.api
      .get('/oid4vci/api/authorize')
      .query(pushed({ redirect_uri: '<script>' }))
      .accept('text/html');
    expect([status, text.includes('<script>'), text]).toEqual([
      400,
      false,
      expect.stringContaining('Go back to your wallet'),
    ]);
  });

  test('is refused if the provider takes a sign-in from before it', async () => {
    const query = await push();
    await stack.db
      .collection('issuer_authorizations')
      .updateOne({ _id: sha256(query.request_uri) }, { $set: { createdAt: new Date(Date.now() + 600_000) } });
    expect(await signIn(query)).toMatchObject({
      error: 'access_denied',
      error_description: expect.stringContaining('anew'),
    });
  });

  test('cannot be finished by another browser than the one that began it', async () => {
    const comeBack = await demoSignIn('partner', `${issuer.url}/oid4vci/api/signed-in`).open(
      authorizeUrl(await push()),
    );
    expect((await (await fetch(comeBack)).json()).detail).toContain('did not begin the sign-in');
    const { headers } = await fetch(comeBack, {
      headers: { cookie: `svc-issuance=${randomToken()}` },
      redirect: 'manual',
    });
    expect(headers.get('location')).toMatch(/^wallet:.*error=temporarily_unavailable/);
  });
});

describe('a code', () => {
  const notify = ({ access_token: token }) =>
    issuer.api.post('/oid4vci/api/notification').auth(token, { type: 'bearer' }).send({});

  test('outlasts wrong attempts, works once at any replica, and a second use ends its token', async () => {
    const form = await tokenForm();
    for (const [name, cause] of [
      ['code_verifier', 'code_challenge'],
      ['client_id', 'another wallet'],
      ['redirect_uri', 'redirect_uri'],
    ])
      expectRefusal(await post('token', { ...form, [name]: 'other' }), 400, 'invalid_grant', cause);
    const { body } = await post('token', form, replica).expect(200);
    expectRefusal(await post('token', { ...form, code_verifier: 'guess' }), 400, 'invalid_grant');
    await notify(body).expect(400);
    expectRefusal(await post('token', form), 400, 'invalid_grant', 'used before');
    await notify(body).expect(401);
  });

  test('that is sent many times at once gives at most one token, which then has ended', async () => {
    const form = await tokenForm();
    const answers = await times(8, (turn) => post('token', form, turn % 2 ? issuer : replica));
    expect(tally(answers.map(({ status }) => status))).toEqual({ 200: 1, 400: 7 });
    await notify(answers.find(({ ok }) => ok).body).expect(401);
  });

  test('expires, and keeps to the DPoP key of its request', async () => {
    const [old, bound] = [await tokenForm(), await tokenForm({ dpop_jkt: sha256('key') })];
    await authorizations().updateOne({ codeHash: sha256(old.code) }, { $set: { expiresAt: new Date() } });
    expectRefusal(await post('token', old), 400, 'invalid_grant', 'expired');
    expectRefusal(await post('token', bound), 400, 'invalid_grant', 'DPoP key');
  });

  test('for authorization_details comes with credential_identifiers', async () => {
    const detail = { type: 'openid_credential', credential_configuration_id: 'demo-pid' };
    const { body } = await post(
      'token',
      await tokenForm({ scope: '', authorization_details: JSON.stringify([detail]) }),
    );
    expect(body.authorization_details).toEqual([{ ...detail, credential_identifiers: ['demo-pid'] }]);
    const order = await orderOf(await byItself('demo-pid'), 'demo-pid');
    const named = (credential_identifier) =>
      order.send({ credential_configuration_id: undefined, credential_identifier });
    await expect(named('other')).rejects.toMatchObject(refusal(400, 'unknown_credential_identifier'));
    expect(await named('demo-pid')).toHaveLength(1);
  });
});

describe('a wallet that starts by itself', () => {
  test('gets each type once, with the claims of a signed callback, and they are revoked together', async () => {
    const session = await byItself('demo-pid', 'demo-mdl');
    const held = await collectAll(session, 2);
    const id_token_claims = expect.objectContaining({ sub: 'partner', email: 'partner@example.org' });
    const [{ management_id }] = callback.asked();
    expect(callback.asked()).toEqual(
      ['demo-pid', 'demo-mdl'].map((type) => ({ reason: 'issuance', type, id_token_claims, management_id })),
    );
    await expect(collectAll(session)).rejects.toMatchObject(refusal(400, 'credential_request_denied'));
    expect(Object.keys(await recordOf(management_id))).toEqual(expect.not.arrayContaining(['person']));
    await issuer.api.patch(`${OFFERS}/${management_id}/status?credentialStatus=REVOKED`).expect(200);
    expect(await publishedStatusesOf(held)).toEqual([1, 1, 1, 1]);
  });

  test('gets a proper error while the callback fails, and then succeeds with the very same proofs', async () => {
    const order = await orderOf(await byItself('demo-mdl'), 'demo-mdl');
    for (const [answer, cause] of [
      [[() => undefined], /2 s|timed out/],
      [[(_, res) => res.destroy()], /request to .* failed/],
      [[500, ''], /answered 500/],
      [[302, ''], /302|redirect/],
      [[200, '<html>'], /its answer.*JSON/],
      [[200, NAMES], /for [\w-]{36}: its answer has no credential_subject_data/],
      [[200, { credential_subject_data: { ...NAMES, sex: 'f' } }], /sex must be a whole number/],
      [[200, { credential_subject_data: NAMES, status_lists: ['https://a.example'] }], /status_lists/],
    ]) {
      callback.answerWith(...answer);
      const before = issuer.log().length;
      await expect(order.send()).rejects.toMatchObject(
        refusal(503, 'temporarily_unavailable', 'claims callback'),
      );
      await eventually(() => expect(issuer.log().slice(before)).toMatch(cause), 5000);
    }
    callback.answerWith(403, '');
    await expect(order.send()).rejects.toMatchObject(refusal(400, 'credential_request_denied'));
    callback.answerWith(200, {
      credential_subject_data: NAMES,
      credential_valid_until: new Date(Date.now() + 600_000),
    });
    const [{ credential }] = await order.send();
    expect(credential.mso.validUntil - Date.now()).toBeLessThan(600_000);
  });

  test('waits after a 202, until the callback has the claims or the business system sends them', async () => {
    callback.answerWith(202, '');
    const [asking, patched] = [
      await orderOf(await byItself('demo-pid'), 'demo-pid'),
      await orderOf(await byItself('demo-pid'), 'demo-pid'),
    ];
    const [first, second] = [await asking.send(), await patched.send()];
    expect(await asking.poll(first)).toMatchObject({ transaction_id: first.transaction_id });
    await issuer.api
      .patch(`${OFFERS}/${callback.asked()[1].management_id}`)
      .send({ ...NAMES, given_name: 'Sent' })
      .expect(200);
    expect(await patched.poll(second)).toMatchObject([{ credential: { claims: { given_name: 'Sent' } } }]);
    callback.reset();
    expect(await asking.poll(first)).toMatchObject([{ credential: { claims: NAMES } }]);
    await expect(asking.poll(first)).rejects.toMatchObject(refusal(400, 'invalid_transaction_id'));
  });
});

test("the age verification app's flow needs no PAR, DPoP or attestation", async () => {
  callback.answerWith(200, { credential_subject_data: { age_over_18: true } });
  const { offer } = await byItself('demo-age');
  const server = { ...offer.server, pushed_authorization_request_endpoint: undefined };
  const session = await IssuanceSession.start(
    { ...offer, server },
    { dpop: false, signIn: demoSignIn('partner') },
  );
  expect([
    offer.metadata.credential_configurations_supported['demo-age'].scope,
    session.refreshToken,
  ]).toEqual(['proof_of_age', undefined]);
  expect(await collectAll(session, 30)).toHaveLength(30);
});
