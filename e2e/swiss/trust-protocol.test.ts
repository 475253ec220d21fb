// Trust Protocol 2.0 between our own services and our test wallet, under the Swiss profiles.
import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  bind,
  createOffer,
  dcql,
  encryptFor,
  eventually,
  expectRefusal,
  expectVerdict,
  ForeignIssuer,
  imageProgram,
  PERSON,
  PURPOSE,
  runProgram,
  scratchDirectory,
  scratchFile,
  startVerification,
  state,
  STATEMENTS,
  TcpProxy,
  times,
  useMockServer,
  useStack,
  V2,
  VERIFICATIONS,
} from '@svc-trust/testing';
import { collect, present, readRequest } from '@svc-trust/wallet';
import { decodeJwt } from 'jose';

const AHV = 'personal_administrative_number';
const LOGO = 'data:image/png;base64,AAAA';
const [stack, server] = [useStack(), useMockServer()];
let trustList, link, issuer, verifier, anchor, wallet, verifierIdentity;
beforeAll(async () => {
  trustList = await stack.trustList();
  link = await TcpProxy.to(trustList.url);
  anchor = { did: trustList.identity.did, trust_registry_uri: link.url, protocol: '2.0' };
  wallet = { allowInsecureLoopback: true, trust: { registryUrl: trustList.url, anchor: anchor.did } };
  const settings = {
    TRUST_REGISTRY_URL: link.url,
    TRUST_ANCHOR_DIDS: anchor.did,
    TRUST_STATEMENT_REFRESH_SEC: '1',
  };
  const client = {
    client_name: 'Harbour',
    'client_name#de': 'Hafen',
    logo_uri: LOGO,
    tos_uri: 'https://a.example',
  };
  [issuer, verifier] = await Promise.all([
    stack.issuer({ ...settings, ISSUER_PROFILE: 'swiss' }),
    stack.verifier({
      ...settings,
      VERIFIER_PROFILE: 'swiss',
      OPENID_CLIENT_METADATA_FILE: scratchFile(client),
    }),
  ]);
});

const bodyWith = (changes) => ({ trust_anchors: [anchor], dcql_query: dcql(), ...changes });
const start = (changes) => startVerification(verifier, bodyWith(changes));
const create = (changes) => verifier.management.api.post(VERIFICATIONS).send(bodyWith(changes));
const metadata = async () => (await issuer.api.get('/.well-known/openid-credential-issuer')).body;
const carriedIn = ({ request }) => request.verifier_info?.map(({ data }) => data);
const accept = async (claims = PERSON) =>
  collect((await createOffer(issuer, { credential_subject_data: claims })).deeplink, wallet);

async function verdictOn(credential, changes) {
  const { request, submit, read } = await start(changes);
  const fields = { vp_token: { id: [await bind(credential, request)] }, state: request.state };
  return {
    answer: await submit({ response: await encryptFor(request, fields, 'A256GCM') }),
    result: await read(),
  };
}

describe('the profile swiss', () => {
  test('a request is signed, encrypted with A256GCM alone, and has the name and logo', async () => {
    const { created, jwt, request, submit, read } = await start({
      configuration_override: { client_metadata: { 'client_name#de': 'Nordhafen' } },
    });
    const [did, version] = [verifier.identity.did, 'swiss-profile-verification:1.0.0'];
    expect(created.verification_deeplink).toMatch(
      /^openid4vp:\/\/\?client_id=decentralized_identifier%3Adid/,
    );
    expect(jwt.header).toMatchObject({ typ: 'oauth-authz-req+jwt', profile_version: version });
    expect(request).toMatchObject({
      client_id: `decentralized_identifier:${did}`,
      aud: 'https://self-issued.me/v2',
      response_mode: 'direct_post.jwt',
      dcql_query: dcql(),
    });
    expect(request.client_metadata).toEqual({
      client_name: 'Harbour',
      'client_name#de': 'Nordhafen',
      logo_uri: LOGO,
      vp_formats_supported: expect.any(Object),
      jwks: { keys: [expect.objectContaining({ alg: 'ECDH-ES' })] },
      encrypted_response_enc_values_supported: ['A256GCM'],
    });
    expect(created.warnings.join()).toMatch(
      /has a port.*without one the query is not public.*no valid identity-trust-statement/,
    );
    const weaker = await submit({
      response: await encryptFor(request, { error: 'access_denied' }, 'A128GCM'),
    });
    expect([weaker.body.detail, (await read()).state]).toEqual([
      expect.stringContaining('A256GCM'),
      'PENDING',
    ]);
  });

  test('a wallet may decline in the clear and without state, but not present without it', async () => {
    const { request, submit, read } = await start({
      dcql_query: dcql({ require_cryptographic_holder_binding: false }),
    });
    const stateless = await submit({
      response: await encryptFor(request, { vp_token: { id: ['x~'] } }, 'A256GCM'),
    });
    expect(stateless.body.detail).toContain('state: is required');
    await submit({ error: 'access_denied' }).expect(200);
    expect((await read()).wallet_response.error_code).toBe('access_denied');
  });

  test.each([
    [{ response_mode: 'direct_post' }, 'response_mode: the profile swiss'],
    [{ jwt_secured_authorization_request: false }, 'the profile swiss always signs'],
    [{ request_uri_method: 'post' }, 'request_uri_method: the profile swiss'],
    [{ transaction_data: [{ type: 't', credential_ids: ['id'] }] }, 'transaction_data: the profile swiss'],
    [{ dcql_query: dcql({ multiple: true }) }, 'multiple: the profile swiss'],
    [
      { verification_purpose: { ...PURPOSE, purpose_name: { default: 'x'.repeat(41) } } },
      'purpose_name.default',
    ],
    [{ verification_purpose: { scope: 's' } }, 'purpose_name: is required'],
    [{ configuration_override: { client_metadata: { jwks: 'mine' } } }, 'client_name or logo_uri'],
  ])('%j gets 400', async (changes, cause) =>
    expectRefusal(await create(changes), 400, 'invalid_request', cause),
  );
});

describe('the verifier checks an issuer', () => {
  test('its identity, its right to a protected type and its standing, each from the very next verification', async () => {
    const foreign = await ForeignIssuer.on(server);
    const credential = await foreign.issue({ payload: { iss: undefined } });
    const expectRefused = async (cause, changes) =>
      expectVerdict(await verdictOn(credential, changes), 'issuer_not_accepted', cause);
    const expectAccepted = async () => expectVerdict(await verdictOn(credential), null);

    await expectRefused('no valid identity-trust-statement');
    expect(server.requestsTo(foreign.path)).toEqual([]);
    const identity = await state(trustList, V2.identity(), foreign.did);
    await expectAccepted();
    await expectRefused('for the type "test-v1"', { trust_anchors: [{ ...anchor, require: 'issuance' }] });
    await state(trustList, V2.mayIssue('other-v1'), foreign.did);
    await state(trustList, V2.protectedTypes('test-v1'));
    await expectRefused('for the protected type "test-v1"');
    const right = await state(trustList, V2.mayIssue('test-v1'), foreign.did);
    await expectAccepted();
    await state(trustList, V2.flagged(foreign.did));
    await expectRefused('flagged as non-compliant, for the reason "Fraud"');
    await state(trustList, V2.flagged());
    await expectAccepted();
    await right.revoke();
    await expectRefused('for the protected type');
    await state(trustList, V2.protectedTypes());
    await expectAccepted();
    await identity.revoke();
    await expectRefused('no valid identity-trust-statement');
  });

  test('a protected type needs the right also where the query asks for one of its aka_vcts', async () => {
    const foreign = await ForeignIssuer.on(server);
    const credential = await foreign.issue({ payload: { vct: 'passport-v1', aka_vcts: ['test-v1'] } });
    await state(trustList, V2.identity(), foreign.did);
    expectVerdict(await verdictOn(credential), null);
    await state(trustList, V2.protectedTypes('passport-v1'));
    expectVerdict(await verdictOn(credential), 'issuer_not_accepted', 'the protected type "passport-v1"');
    await state(trustList, V2.protectedTypes());
  });

  test("a gateway's 404 counts as an outage", async () => {
    const [foreign, gateway] = [await ForeignIssuer.on(server), `${server.url}/gateway`];
    await state(trustList, V2.identity(), foreign.did);
    const paths = [
      `identity-trust-statement/${encodeURIComponent(foreign.did)}`,
      'non-compliance-trust-list',
      'protected-issuance-trust-list',
    ].map((name) => `/api/v2/${name}`);
    for (const path of paths) {
      const token = await (await fetch(trustList.url + path)).text();
      server.routes.set(`/gateway${path}`, (_, res) => res.end(token));
    }
    const credential = await foreign.issue();
    const verdict = (require) =>
      verdictOn(credential, { trust_anchors: [{ ...anchor, trust_registry_uri: gateway, require }] });
    expectVerdict(await verdict(), null);
    for (const path of paths) server.routes.delete(`/gateway${path}`);
    // A refusal makes the verifier read all statements again.
    expectVerdict(await verdict('issuance'), 'issuer_not_accepted', 'answered HTTP 404');
    expectVerdict(await verdict(), null);
  });
});

describe('statements about themselves', () => {
  test('the wallet refuses an issuer until its metadata has them', async () => {
    await expect(accept()).rejects.toThrow(/does not trust the issuer.*no valid identity-trust-statement/);
    expect((await issuer.run('--doctor')).stdout).toMatch(
      /FAIL {2}TRUST_REGISTRY_URL: there is no valid identity/,
    );
    const { statement } = await state(trustList, V2.identity(), issuer.identity.did);
    await eventually(async () =>
      expect((await metadata()).credential_issuer_identity_trust_statement).toBe(statement),
    );
    await state(trustList, V2.protectedTypes('demo-id-v1'));
    await expect(accept()).rejects.toThrow('for the protected type "demo-id-v1"');

    const right = await state(trustList, V2.mayIssue('demo-id-v1'), issuer.identity.did);
    const shown = async () =>
      (await metadata()).credential_configurations_supported['demo-id']
        .protected_issuance_authorization_trust_statement;
    await eventually(async () => expect(await shown()).toBe(right.statement));
    expect(await accept()).toHaveLength(1);
    await right.revoke();
    await eventually(async () => expect(await shown()).toBeUndefined());
    await state(trustList, V2.protectedTypes());
  });

  test('a query and its purpose are registered once, and the request then has the scope and no query', async () => {
    const anonymous = await start();
    await expect(readRequest(anonymous.created.verification_deeplink, wallet)).rejects.toThrow(
      'does not trust the verifier',
    );
    verifierIdentity = await state(trustList, V2.identity(), verifier.identity.did);
    await eventually(async () => expect(carriedIn(await start())).toEqual([verifierIdentity.statement]));

    const all = await times(5, () => start({ verification_purpose: PURPOSE }));
    const [{ request, created, read }] = all;
    expect(new Set(all.map((one) => carriedIn(one).join())).size).toBe(1);
    expect([request.scope, request.dcql_query, request.verifier_info.map(({ format }) => format)]).toEqual([
      PURPOSE.scope,
      undefined,
      ['jwt', 'jwt'],
    ]);
    expect(decodeJwt(carriedIn(all[0])[1])).toMatchObject({
      sub: verifier.identity.did,
      request: { query: dcql() },
    });
    await start({ verification_purpose: { ...PURPOSE, purpose_name: { default: 'Another' } } });
    const registered = await trustList.api.get(`${STATEMENTS}?type=verification-query-public-statement`);
    expect(registered.body.page.totalElements).toBe(2);

    const inspected = runProgram(process.execPath, [
      await imageProgram('svc-trust'),
      'inspect',
      created.verification_url,
      '--allow-insecure-loopback',
    ]);
    expect([inspected.status, inspected.stdout]).toEqual([
      0,
      expect.stringMatching(/Asks for: +test-v1 or demo-id-v1/),
    ]);

    await present(await readRequest(created.verification_deeplink, wallet), await accept());
    expect((await read()).wallet_response.credential_subject_data.id).toMatchObject([
      { given_name: 'Sample' },
    ]);
    const other = await start({ profile: 'oid4vp-1.0', verification_purpose: PURPOSE });
    expect([other.request.dcql_query, carriedIn(other)]).toEqual([dcql(), undefined]);
  });

  test('a query statement whose signature no longer holds is fetched anew', async () => {
    const [, token] = carriedIn(await start({ verification_purpose: PURPOSE }));
    const stale = token.replace(/[^.]+$/, verifierIdentity.statement.split('.')[2]);
    await stack.db.collection('verifier_query_statements').updateOne({ token }, { $set: { token: stale } });
    const { created } = await start({ verification_purpose: PURPOSE });
    expect((await readRequest(created.verification_deeplink, wallet)).dcql_query).toEqual(dcql());
  });

  test('the wallet withholds a protected claim, at any depth, until a statement allows it', async () => {
    const held = await accept({ ...PERSON, [AHV]: '756.0', spouse: { name: 'Other', [AHV]: '756.1' } });
    const ask = async (...names) => {
      const started = await start({ dcql_query: dcql({ claims: names.map((name) => ({ path: [name] })) }) });
      await present(await readRequest(started.created.verification_deeplink, wallet), held);
      return (await started.read()).wallet_response.credential_subject_data.id[0];
    };
    expect((await ask('spouse')).spouse).toEqual({ name: 'Other' });
    await expect(ask(AHV)).rejects.toThrow(`the wallet withholds ["${AHV}"]`);
    expect(
      (await create({ dcql_query: dcql({ claims: [{ path: [AHV] }] }) })).body.warnings.join(),
    ).toContain('wallets withhold');

    await state(trustList, V2.mayAsk(AHV), verifier.identity.did);
    await state(trustList, V2.mayAsk('another_claim'), verifier.identity.did);
    await eventually(async () => expect((await ask(AHV))[AHV]).toBe('756.0'));
    expect(carriedIn(await start())).toHaveLength(1);
  });

  test('the command line makes the same checks, and refuses a flagged verifier', async () => {
    const [program, cwd] = [await imageProgram('svc-trust'), scratchDirectory()];
    const flags = [
      '--trust-registry',
      trustList.url,
      '--trust-anchor',
      anchor.did,
      '--allow-insecure-loopback',
    ];
    const run = (...args) => runProgram(process.execPath, [program, 'wallet', ...args, ...flags], { cwd });
    const deeplink = async () => (await create({ verification_purpose: PURPOSE })).body.verification_deeplink;
    expect(run('accept', (await createOffer(issuer)).deeplink).stdout).toContain('Collected');
    expect(run('present', await deeplink()).stdout).toContain('Presented');
    await state(trustList, V2.flagged(verifier.identity.did));
    expect(run('present', await deeplink()).stderr).toContain('flagged as non-compliant');
    await state(trustList, V2.flagged());
  });

  test('with the trust registry down, all goes on by what is cached, also after a restart, until it is revoked', async () => {
    const roundTrip = async () => {
      const started = await start({ verification_purpose: PURPOSE });
      await present(await readRequest(started.created.verification_deeplink, wallet), await accept());
      return [carriedIn(started).length, (await started.read()).state];
    };
    expect(await roundTrip()).toEqual([2, 'SUCCESS']);
    link.cut();
    await Promise.all([issuer.restart(), verifier.management.restart()]);
    expect(await roundTrip()).toEqual([2, 'SUCCESS']);

    const unregistered = await start({ verification_purpose: { ...PURPOSE, scope: 'new' } });
    expect(unregistered.request.dcql_query).toEqual(dcql());
    expect(unregistered.created.warnings.join()).toContain('no public query statement');
    await verifierIdentity.revoke();
    await eventually(async () => expect(carriedIn(await start())).toBeUndefined());
    link.restore();
  });
});
