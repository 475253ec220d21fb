// The site is openid-client, and the browser a cookie jar that runs no script.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { parseJwt, sha256 } from '@svc-trust/crypto';
import {
  bind,
  certifiedSdJwt,
  eventually,
  ForeignCertificate,
  NAMES,
  tally,
  times,
  useStack,
} from '@svc-trust/testing';
import * as oidc from 'openid-client';
import { Browser } from './browser';
import { answer, install } from './installation';

const stack = useStack();
let installed, replica, pid, adult;

beforeAll(async () => {
  installed = await install(stack);
  [replica, pid, adult] = await Promise.all([
    installed.replica(),
    installed.credential('demo-pid'),
    installed.credential('demo-age', { age_over_18: true }),
  ]);
});

const newBrowser = () => new Browser(installed.signIn.url, [installed.signIn, replica]);

const page = (status, text) => ({ status, text: expect.stringContaining(text) });

const discover = (clientId = 'demo-shop', url = installed.signIn.url) =>
  oidc.discovery(new URL(url), clientId, installed.shop.secret, undefined, {
    execute: [oidc.allowInsecureRequests, oidc.enableNonRepudiationChecks],
  });

async function begin(scope, { clientId, browser = newBrowser(), ...parameters } = {}) {
  const client = await discover(clientId);
  const checks = {
    pkceCodeVerifier: oidc.randomPKCECodeVerifier(),
    expectedState: oidc.randomState(),
    expectedNonce: oidc.randomNonce(),
  };
  const url = oidc.buildAuthorizationUrl(client, {
    redirect_uri: installed.shop.redirectUri,
    scope: `openid ${scope}`,
    state: checks.expectedState,
    nonce: checks.expectedNonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
    code_challenge_method: 'S256',
    ...parameters,
  });
  const shown = await browser.go(url);
  const trade = ({ site }) => oidc.authorizationCodeGrant(client, site, checks);
  return {
    ...shown,
    browser,
    client,
    checks,
    trade,
    reload: () => browser.go(shown.path),
    errorOnGoingBack: async (form = {}) =>
      trade(await browser.go(`${shown.path}/back`, form)).catch(
        (error) => `${error.error}: ${error.error_description}`,
      ),
  };
}

async function signInWith(held, scope, options) {
  const visit = await begin(scope, options);
  const back = await visit.browser.go(await answer(visit.link, held));
  const tokens = await visit.trade(back);
  return { ...visit, back, tokens, claims: tokens.claims() };
}

/** Every such signer claims the same `iss`. */
async function presentPidOf(signer, deeplink) {
  const request = parseJwt(
    await (await fetch(new URL(deeplink).searchParams.get('request_uri'))).text(),
    'it',
  ).payload;
  const sdJwt = certifiedSdJwt(signer, {
    claims: NAMES,
    payload: { vct: 'urn:eudi:pid:1', iss: 'https://pid.example' },
  });
  const vp_token = JSON.stringify({ pid: [await bind(sdJwt, request)] });
  await fetch(request.response_uri, {
    method: 'POST',
    body: new URLSearchParams({ vp_token, state: request.state }),
  });
}

describe('a sign-in, with each step on another replica', () => {
  test('by QR code gives the claims in the ID token and at userinfo, and nothing else', async () => {
    const visit = await begin('profile email');
    expect(visit.text).toMatch(
      /Demo Shop \(localhost:\d+\) asks for these 2 details.*Given name.*will recognise you.*To greet you by name/,
    );
    expect(await answer(visit.qrCode, pid)).toBeUndefined();
    const tokens = await visit.trade(await visit.reload());
    const { sub, ...claims } = tokens.claims();
    expect(Object.keys(claims).sort()).toEqual(
      'aud auth_time exp family_name given_name iat iss jti nonce'.split(' '),
    );
    expect(await oidc.fetchUserInfo(visit.client, tokens.access_token, sub)).toEqual({ sub, ...NAMES });
  });

  test('asks for scopes at once where they trust alike, and otherwise in steps', async () => {
    const together = await signInWith([...pid, ...adult], 'profile age_over_18');
    expect(together.claims).toMatchObject({ ...NAMES, age_over_18: true });
    const visit = await begin('careless profile');
    const second = await visit.browser.go(await answer(visit.link, pid));
    expect([visit, second]).toMatchObject([page(200, 'Step 1 of 2'), page(200, 'Step 2 of 2')]);
    const tokens = await visit.trade(await visit.browser.go(await answer(second.link, adult)));
    expect(tokens.claims()).toMatchObject({ ...NAMES, age_over_18: true, sub: together.claims.sub });
  });

  test('survives a kill between any two steps', async () => {
    const visit = await begin('profile', {
      browser: Object.assign(newBrowser(), { replicas: [installed.signIn] }),
    });
    await installed.signIn.crash();
    const back = await visit.browser.go(await answer(visit.link, pid));
    await installed.signIn.crash();
    expect((await visit.trade(back)).claims()).toMatchObject(NAMES);
  });

  test('is never taken from an earlier one', async () => {
    const { browser } = await signInWith(pid, 'profile');
    expect((await begin('profile', { browser })).link).toBeDefined();
    expect((await begin('profile', { browser, prompt: 'none' })).site.searchParams.get('error')).toBe(
      'login_required',
    );
  });
});

describe('sub', () => {
  const subOf = async (...given) => (await signInWith(...given)).claims.sub;

  test('is stable for one person at one site, and otherwise differs', async () => {
    const [renewed, other] = [
      await installed.credential('demo-pid'),
      await installed.credential('demo-pid', { ...NAMES, given_name: 'Other' }),
    ];
    const subs = [
      await subOf(pid, 'profile'),
      await subOf(other, 'profile'),
      await subOf(pid, 'profile', { clientId: 'strict' }),
    ];
    subs.push(await subOf(adult, 'age_over_18'), await subOf(adult, 'age_over_18'));
    expect([await subOf(renewed, 'profile'), new Set(subs).size]).toEqual([subs[0], 5]);
  });

  test("outlasts a signer's certificate, and no other issuer gets it by copying iss", async () => {
    const subUnder = async (root, name) => {
      const visit = await begin('profile');
      await presentPidOf(await root.issue({ name }), visit.qrCode);
      return (await visit.trade(await visit.reload())).claims().sub;
    };
    const subs = [
      await subUnder(installed.issuer.root, 'Signer 1, O=Office'),
      await subUnder(installed.issuer.root, 'Signer 1, O=Other Office'),
      await subUnder(installed.secondRoot, 'Signer 1, O=Office'),
    ];
    expect([await subUnder(installed.issuer.root, 'Signer 2, O=Office'), new Set(subs).size]).toEqual([
      subs[0],
      3,
    ]);
  });
});

describe('a result signs in only the browser that began it', () => {
  test('a link that was passed on signs in neither the sender nor the holder', async () => {
    const visit = await begin('profile', { clientId: 'strict' });
    expect(visit.qrCode).toBeUndefined();
    const returnUrl = await answer(visit.link, pid);
    const holder = (await begin('profile')).browser;
    expect([await holder.go(returnUrl), await newBrowser().go(returnUrl)]).toMatchObject(
      Array(2).fill(page(400, 'began in another browser')),
    );
    expect(await visit.reload()).toMatchObject(page(200, 'Your wallet has answered'));
    for (const query of ['', '?response_code=', '?response_code=guess', '?response_code=a&response_code=b'])
      expect(await visit.browser.go(`${visit.path}/return${query}`)).toMatchObject(page(403, 'not the one'));
    expect(await visit.browser.go(`/authorize/${visit.path.split('/').at(-1)}`)).not.toHaveProperty('site');
  });

  test("the page's address is not enough, even with a cookie made from it", async () => {
    const visit = await begin('profile');
    await answer(visit.qrCode, pid);
    const stranger = Object.assign(newBrowser(), {
      cookies: new Map([['_interaction', visit.path.split('/').at(-1)]]),
    });
    expect(await stranger.go(visit.path)).toMatchObject(page(400, 'began in another browser'));
    expect((await visit.trade(await visit.reload())).claims()).toMatchObject(NAMES);
  });
});

describe('a failure gets a sentence, another try, and the proper error', () => {
  const withStatus = async (status) => {
    const held = await installed.credential('demo-pid');
    await held.offer.patch(status).expect(200);
    return held;
  };

  test.each([
    ['declining', 'profile', () => undefined, 'shared nothing', 'declined'],
    ['a revoked credential', 'profile', () => withStatus('REVOKED'), 'has been revoked', 'revoked'],
    ['a suspended one', 'profile', () => withStatus('SUSPENDED'), 'is suspended', 'suspended'],
    [
      'age_over_18: false',
      'careless',
      () => installed.credential('demo-age', { age_over_18: false }),
      'does not show',
      'required claim or value',
    ],
  ])('%s', async (_, scope, credential, sentence, description) => {
    const [visit, held] = [await begin(scope), await credential()];
    await answer(visit.qrCode, held);
    expect(await visit.reload()).toMatchObject(page(200, sentence));
    const [again] = [
      await visit.browser.go(`${visit.path}/retry`, {}),
      await visit.browser.go(`${visit.path}/retry`, {}),
    ];
    expect(await visit.browser.go((await answer(again.link, held)) ?? visit.path)).toMatchObject(
      page(200, sentence),
    );
    for (let click = 0; click < 2; click++)
      expect(await visit.errorOnGoingBack()).toMatch(new RegExp(`^access_denied: .*${description}`));
    expect(await visit.browser.go(`${visit.path}/retry`, {})).toMatchObject(page(200, 'was cancelled'));
  });

  test('an untrusted issuer', async () => {
    const visit = await begin('profile');
    await presentPidOf(await (await ForeignCertificate.root()).issue(), visit.qrCode);
    expect(await visit.reload()).toMatchObject(page(200, 'does not accept credentials from that issuer'));
    const again = await visit.browser.go(`${visit.path}/retry`, {});
    expect((await visit.trade(await visit.browser.go(await answer(again.link, pid)))).claims()).toMatchObject(
      NAMES,
    );
  });

  test('a verifier that is down, which loses no answer', async () => {
    const answered = await begin('profile');
    const returnUrl = await answer(answered.link, pid);
    installed.link.cut();
    const visit = await begin('profile');
    expect([visit, await answered.browser.go(returnUrl)]).toMatchObject(
      Array(2).fill(page(503, 'a service does not answer')),
    );
    expect(await visit.errorOnGoingBack({ unavailable: 'true' })).toMatch(/^temporarily_unavailable/);
    await eventually(async () =>
      expect(await installed.signIn.dependencies()).toMatchObject({ verifier: 'down' }),
    );
    installed.link.restore();
    expect((await answered.trade(await answered.browser.go(returnUrl))).claims()).toMatchObject(NAMES);
  });

  test('a scope that the verifier refuses, which the doctor names', async () => {
    const visit = await begin('broken');
    expect([visit, await visit.errorOnGoingBack()]).toMatchObject([
      page(200, 'not set up correctly'),
      expect.stringMatching(/^server_error/),
    ]);
    const { code, stdout } = await installed.signIn.run('--doctor');
    expect([code, stdout.match(/^FAIL.*/gm)]).toEqual([
      1,
      [expect.stringMatching(/scope broken: .*profile/)],
    ]);
    expect(
      (await installed.signIn.run('--doctor', { VERIFIER_API_KEY: 'a-key-that-is-wrong' })).stdout,
    ).toMatch(/FAIL {2}verifier: .*401/);
    expect((await installed.signIn.run('--doctor', { SIGN_IN_SUBJECT_KEY: '' })).stdout).toContain(
      'the scope profile has subject_claims',
    );
  });
});

describe('requests', () => {
  test.each([
    [{ client_id: '<b>unknown' }, 'is not known to this service'],
    [{ redirect_uri: 'https://other.example/callback' }, 'is not registered for this site'],
  ])('%j is refused on our own page', async (parameters, sentence) => {
    const visit = await begin('profile', parameters);
    expect(visit).toMatchObject(page(400, sentence));
    expect(visit.text).not.toContain('href="https://other');
  });

  test.each([
    ['', {}, 'invalid_scope'],
    ['age_over_18', { clientId: 'strict' }, 'invalid_scope'],
    ['profile', { code_challenge: '', code_challenge_method: '' }, 'invalid_request'],
    ['profile', { response_type: 'id_token', response_mode: 'query' }, 'invalid_request'],
  ])('the scope "%s" with %j goes back with %s', async (scope, parameters, error) => {
    expect((await begin(scope, parameters)).site.searchParams.get('error')).toBe(error);
  });

  test('ui_locales chooses the language, and the switch goes before it', async () => {
    const visit = await begin('age_over_18', { ui_locales: 'rm fr-CH' });
    expect(visit.text).toMatch(/lang="fr".*au moins 18 ans.*acheter du vin.*encore valable 5 minutes/);
    await visit.browser.go(`${visit.path}?lang=it`);
    expect(await visit.reload()).toMatchObject(page(200, 'almeno 18 anni'));
  });

  test('of many trades of one code on two replicas, at most one gets tokens, and a reuse ends them', async () => {
    const visit = await begin('profile');
    const { site } = await visit.browser.go(await answer(visit.link, pid));
    const form = {
      grant_type: 'authorization_code',
      code: site.searchParams.get('code'),
      redirect_uri: installed.shop.redirectUri,
    };
    const trade = (turn) =>
      [installed.signIn, replica][turn % 2].api
        .post('/token')
        .auth('demo-shop', installed.shop.secret)
        .type('form')
        .send({ ...form, code_verifier: visit.checks.pkceCodeVerifier });
    expect(tally((await times(8, trade)).map(({ status }) => status))[400]).toBeGreaterThanOrEqual(7);

    const { tokens, client, trade: tradeAgain, back } = await signInWith(pid, 'profile');
    await expect(tradeAgain(back)).rejects.toMatchObject({ error: 'invalid_grant' });
    await expect(
      oidc.fetchUserInfo(client, tokens.access_token, oidc.skipSubjectCheck),
    ).rejects.toMatchObject({ status: 401 });
  });

  test('a logout erases the claims, and returns only to a registered address', async () => {
    const { client, tokens, browser } = await signInWith(pid, 'profile');
    const logout = (uri) =>
      browser.go(
        oidc.buildEndSessionUrl(client, {
          id_token_hint: tokens.id_token,
          post_logout_redirect_uri: uri,
          state: 's',
        }),
      );
    const userinfo = () => replica.api.get('/userinfo').auth(tokens.access_token, { type: 'bearer' });
    expect([await logout('https://other.example/'), (await userinfo()).status]).toMatchObject([
      page(400, 'not registered'),
      200,
    ]);
    const home = new URL('/', installed.shop.redirectUri).href;
    expect([(await logout(home)).site.href, (await userinfo()).status]).toEqual([`${home}?state=s`, 401]);
    expect(await browser.go('/logout')).toMatchObject(page(200, 'You are signed out'));
  });

  test('its URLs and cookies follow EXTERNAL_URL, whatever the headers say', async () => {
    await replica.restart({ EXTERNAL_URL: 'https://sign-in.example', RATE_LIMIT_PER_MINUTE: '2' });
    const get = (path) =>
      replica.api.get(path).set({ host: 'other.example', 'x-forwarded-host': 'other.example' });
    expect((await get('/.well-known/openid-configuration')).body).toMatchObject({
      token_endpoint: 'https://sign-in.example/token',
      scopes_supported: expect.not.arrayContaining(['offline_access']),
    });
    const query = {
      client_id: 'strict',
      response_type: 'code',
      scope: 'openid profile',
      code_challenge: 'c'.repeat(43),
      code_challenge_method: 'S256',
    };
    const { headers } = await get('/authorize').query(query);
    expect(headers['set-cookie'][0]).toMatch(/^_interaction=.*samesite=lax; secure; httponly/);
    expect((await get('/jwks')).body.error).toBe('rate_limited');
    await replica.restart();
  });
});

describe('over time', () => {
  const stored = async (name) => stack.db.collection(name).find().toArray();

  test('claims are encrypted and in no log, and the verifier keeps none', async () => {
    const held = await installed.credential('demo-pid', { ...NAMES, family_name: 'Unmistakable' });
    const results = () =>
      stack.db
        .collection('verifications')
        .countDocuments({ walletResponse: { $exists: true }, expiresAt: { $gt: new Date() } });
    const before = await results();
    const { tokens } = await signInWith(held, 'profile');
    const all = JSON.stringify([
      await stored('sign_in_records'),
      await stored('sign_in_progress'),
      installed.signIn.log(),
      replica.log(),
    ]);
    expect(all).not.toMatch(new RegExp(`Unmistakable|${tokens.access_token}|plain\\.`));
    expect(await results()).toBeLessThanOrEqual(before);
    expect(
      await installed.signIn.metric('svc_sign_ins_total{client="demo-shop",result="success"'),
    ).toBeGreaterThan(0);
  });

  test('an answer whose page was closed is erased at the verifier', async () => {
    await answer((await begin('profile')).qrCode, pid);
    await stack.db.collection('sign_in_erasures').updateMany({}, { $set: { dueAt: new Date() } });
    await installed.signIn.restart({ SIGN_IN_TIMEOUT_SEC: '1', SIGN_IN_TOKEN_TTL_SEC: '3' });
    await eventually(async () =>
      expect(
        await stack.db.collection('verifications').countDocuments({ walletResponse: { $exists: true } }),
      ).toBe(0),
    );
  });

  test('a page runs out of time', async () => {
    const visit = await begin('profile', {
      browser: Object.assign(newBrowser(), { replicas: [installed.signIn] }),
    });
    await sleep(1000);
    expect([await visit.reload(), await visit.errorOnGoingBack()]).toMatchObject([
      page(200, 'has run out'),
      'access_denied: no wallet answered in time',
    ]);
  });

  test('claims end with the access token', async () => {
    const { tokens, claims } = await signInWith(pid, 'profile', {
      browser: Object.assign(newBrowser(), { replicas: [replica] }),
    });
    const ofGrant = (await stored('sign_in_records')).filter(({ grant }) => grant === sha256(claims.jti));
    expect(
      ofGrant.map(({ _id, expiresAt }) => [_id.split(' ')[0], expiresAt <= Date.now() + 3000]).sort(),
    ).toEqual(['AccessToken', 'AuthorizationCode', 'Claims', 'Grant'].map((kind) => [kind, true]));
    await eventually(() =>
      installed.signIn.api.get('/userinfo').auth(tokens.access_token, { type: 'bearer' }).expect(401),
    );
  });

  test('a key is published before it signs and after, and a rotation ends no sign-in', async () => {
    const published = async () => (await installed.signIn.api.get('/jwks')).body.keys.map(({ kid }) => kid);
    const rotate = async () => {
      await stack.db.collection('sign_in_keys').updateMany({}, { $set: { signsFrom: new Date() } });
      await installed.signIn.restart();
    };
    const [first, second] = await published();
    const visit = await begin('profile');
    await rotate();
    const tokens = await visit.trade(await visit.browser.go(await answer(visit.link, pid)));
    expect([parseJwt(tokens.id_token, 'it').header.kid, await published()]).toEqual([
      second,
      [second, expect.any(String), first],
    ]);
    await rotate();
    expect(await published()).not.toContain(first);
    await eventually(async () =>
      expect((await replica.api.get('/jwks')).body.keys.map(({ kid }) => kid)).toEqual(await published()),
    );
  });
});
