import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  eventually,
  logFor,
  OPERATOR_TOKEN,
  PortalVisitor,
  publishDid,
  SAVED_FORMS,
  tally,
  TcpProxy,
  times,
  useStack,
} from '@svc-trust/testing';
import { decodeJwt } from 'jose';
import { personOf } from './sign-in/provider';

const API_KEY = 'the-trust-list-api-key';
const stack = useStack();
let portal, registry, trustList, link, admin, colleague, operator;
beforeAll(async () => {
  [trustList, registry] = [
    await stack.trustList({ MANAGEMENT_AUTH: 'api-key', MANAGEMENT_API_KEYS: API_KEY }),
    await stack.registry(),
  ];
  link = await TcpProxy.to(trustList.url);
  portal = await stack.portal({ TRUST_LIST_URL: link.url, TRUST_LIST_API_KEY: API_KEY });
  [admin, colleague, operator] = await Promise.all(
    ['partner', 'colleague', 'operator'].map((account) => PortalVisitor.signedIn(portal.url, account)),
  );
});

const shown = ({ text }, id) => new RegExp(`id="${id}" ?>([^<]+)<`).exec(text)[1];
const page = (status, text) => ({ status, text: expect.stringContaining(text) });
const teams = () => stack.db.collection('portal_teams');
const statementsAbout = async (did, query = '') =>
  (await trustList.api.get(`/api/v1/truststatements/${encodeURIComponent(did)}${query}`)).body;

async function newPartner(owner = admin, name = 'Boat Club') {
  const id = shown(await owner.post('/register', { name, contact_email: 'it@example.org' }), 'partner-id');
  const path = `/partners/${id}`;
  const token = shown(
    await owner.post(`${path}/applications`, { name: 'Backend', identifier: 'identifier' }),
    'access_token',
  );
  const [, application] = /applications\/([0-9a-f-]{36})/.exec(
    (await owner.get(`${path}/applications`)).text,
  );
  const invite = async (role) => shown(await owner.post(`${path}/invitations`, { role }), 'code');
  return {
    id,
    path,
    application,
    invite,
    admit: async (visitor, role) => visitor.post('/join', { code: await invite(role) }),
    publishDid: () => publishDid(registry, id, token),
    memberIds: async () => (await teams().findOne({ _id: id })).members.map(({ personId }) => personId),
    apply: (did, changes) =>
      owner.post(`${path}/trust`, {
        did,
        contact_email: 'it@example.org',
        language: 'de',
        name_de: name,
        ...changes,
      }),
  };
}

async function newRequest(name) {
  const partner = await newPartner(admin, name);
  const identity = await partner.publishDid();
  expect(await partner.apply(identity.did)).toMatchObject(page(200, 'Waiting for the operator'));
  const { _id } = await stack.db.collection('portal_participations').findOne({ did: identity.did });
  return { partner, ...identity, id: _id, path: `/operator/requests/${_id}` };
}

describe('roles are enforced on the server', () => {
  const routesOf = ({ path, application }, adminId) => [
    ...['', '/applications', '/entries', '/trust', '/members'].map((rest) => ['viewer', 'get', path + rest]),
    ['developer', 'get', `${path}/applications/${application}`],
    ['developer', 'post', `${path}/entries`],
    ...['', `/${application}`, `/${application}/credentials`, `/${application}/delete`].map((rest) => [
      'developer',
      'post',
      `${path}/applications${rest}`,
    ]),
    ...[
      '/trust',
      '/invitations',
      '/invitations/x/cancel',
      `/members/${adminId}/role`,
      `/members/${adminId}/remove`,
      '/delete',
    ].map((rest) => ['admin', 'post', path + rest]),
  ];
  const RANKS = ['viewer', 'developer', 'admin'];

  test.each(RANKS)('a %s may do what the role allows and no more', async (role) => {
    const partner = await newPartner();
    await partner.admit(colleague, role);
    for (const [needed, method, path] of routesOf(partner, (await partner.memberIds())[0])) {
      const allowed = RANKS.indexOf(role) >= RANKS.indexOf(needed);
      // An allowed form gets 400, because it is sent empty.
      expect(`${(await colleague[method](path)).status} ${path}`).toMatch(allowed ? /^[24]00 / : /^403 /);
    }
  });

  test("no page of a partner opens for another's member, an operator or a visitor", async () => {
    const [partner, own] = [await newPartner(), await newPartner(colleague)];
    for (const [, method, path] of routesOf(partner, (await partner.memberIds())[0])) {
      const answers = await Promise.all(
        [colleague, operator, new PortalVisitor(portal.url)].map((visitor) => visitor[method](path)),
      );
      expect([path, ...answers.map(({ status }) => status)]).toEqual([path, 404, 404, 401]);
    }
    for (const id of [
      partner.application,
      encodeURIComponent(`../../${partner.id}/applications/${partner.application}`),
    ]) {
      expect((await colleague.post(`${own.path}/applications/${id}/credentials`)).status).toBe(404);
    }
  });

  test("only an operator gets the operator's pages", async () => {
    const { path, did } = await newRequest();
    const answers = [
      admin.get('/operator'),
      admin.get(path),
      ...['approve', 'reject', 'withdraw', 'grant', 'ungrant'].map((action) =>
        admin.post(`${path}/${action}`, { reason: 'r', vct: 'v' }),
      ),
    ];
    expect(tally((await Promise.all(answers)).map(({ status }) => status))).toEqual({ 403: 7 });
    expect(await statementsAbout(did)).toEqual([]);
  });

  test.each([
    ['roles', { roles: ['a', 'operator'] }, true],
    ['realm.roles', { realm: { roles: ['operator'] } }, true],
    ['https://h.example/role', { 'https://h.example/role': 'operator' }, true],
    ['roles', { roles: 'no-operator', name: 'operator' }, false],
  ])('the claim %s in %j makes an operator: %s', (OPERATOR_CLAIM, claims, expected) => {
    expect(
      personOf({ iss: 'i', sub: 's', ...claims }, { OPERATOR_CLAIM, OPERATOR_CLAIM_VALUE: 'operator' })
        .isOperator,
    ).toBe(expected);
  });
});

describe('members', () => {
  test('a code works once, however it is typed, and for one of two who race', async () => {
    const partner = await newPartner();
    const code = await partner.invite('viewer');
    expect(JSON.stringify(await teams().findOne({ _id: partner.id }))).not.toMatch(
      new RegExp(`${code}|Demo Partner|Boat Club`),
    );
    expect(await admin.post('/join', { code })).toMatchObject(page(400, 'member of this partner already'));
    const answers = await Promise.all(
      [colleague, operator].map((visitor) =>
        visitor.post('/join', { code: ` ${code.toLowerCase().replaceAll('-', ' ')} ` }),
      ),
    );
    expect([tally(answers.map(({ status }) => status)), (await partner.memberIds()).length]).toEqual([
      { 200: 1, 400: 1 },
      2,
    ]);
  });

  test('a code that is expired or cancelled, or whose admin is removed, does not work', async () => {
    const partner = await newPartner();
    const codes = [await partner.invite('admin'), await partner.invite('admin')];
    await teams().updateOne({ _id: partner.id }, { $set: { 'invitations.0.expiresAt': new Date() } });
    await admin.post(
      `${partner.path}/invitations/${(await teams().findOne({ _id: partner.id })).invitations[1].id}/cancel`,
    );
    for (const code of codes)
      expect(await operator.post('/join', { code })).toMatchObject(page(400, 'unknown, used or expired'));

    await partner.admit(colleague, 'admin');
    const backDoor = shown(await colleague.post(`${partner.path}/invitations`, { role: 'admin' }), 'code');
    await admin.post(`${partner.path}/members/${(await partner.memberIds())[1]}/remove`);
    expect([
      (await colleague.get(partner.path)).status,
      (await colleague.post('/join', { code: backDoor })).status,
    ]).toEqual([404, 400]);
  });

  test('an admin who is being removed cannot slip in an invitation', async () => {
    const partner = await newPartner();
    await partner.admit(colleague, 'admin');
    const path = `${partner.path}/members/${(await partner.memberIds())[1]}`;
    const inviting = times(6, async () => {
      for (let count = 0; count < 15; count++)
        if ((await colleague.post(`${partner.path}/invitations`, { role: 'admin' })).status !== 200) return;
    });
    await admin.post(`${path}/remove`);
    await inviting;
    expect((await teams().findOne({ _id: partner.id })).invitations).toEqual([]);
  });

  test('the last admin can neither leave nor step down, even when two leave at once', async () => {
    const partner = await newPartner();
    await partner.admit(colleague, 'viewer');
    const [first, second] = (await partner.memberIds()).map((id) => `${partner.path}/members/${id}`);
    for (const action of ['remove', 'role'])
      expect(await admin.post(`${first}/${action}`, { role: 'viewer' })).toMatchObject(
        page(400, 'needs an admin'),
      );
    await admin.post(`${second}/role`, { role: 'admin' });
    const answers = await Promise.all([admin.post(`${first}/remove`), colleague.post(`${second}/remove`)]);
    expect([tally(answers.map(({ status }) => status)), (await partner.memberIds()).length]).toEqual([
      { 200: 1, 400: 1 },
      1,
    ]);
  });
});

test('credentials are shown once and can be replaced, and the audit trail names the person', async () => {
  const partner = await newPartner();
  const path = `${partner.path}/applications/${partner.application}`;
  const secret = shown(await admin.post(`${path}/credentials`), 'customer_secret');
  await expect(partner.publishDid()).rejects.toThrow('401');
  expect((await admin.get(path)).text + portal.log()).not.toContain(secret);
  expect(await admin.post(path, { status: 'status' })).toMatchObject(page(200, 'subscriptions are saved'));
  const audit = await registry.api
    .get(`/management/api/audit?subject_id=${partner.application}`)
    .auth(OPERATOR_TOKEN, { type: 'bearer' });
  expect(audit.body.content[0]).toMatchObject({
    actor: { type: 'operator', acting_for: 'partner' },
    details: { subscriptions: ['status'] },
  });
});

test.each([
  [{ name: '\u200B' }, 'name-error'],
  [{ name: 'Bank\u202E of' }, 'name-error'],
  [{ name: 'a\0b' }, 'name-error'],
  [{ contact_email: '"a b"@example.org' }, 'contact_email-error'],
])('%j is refused beside its field', async (changes, id) => {
  expect(
    await admin.post('/register', { name: 'Boat Club', contact_email: 'it@example.org', ...changes }),
  ).toMatchObject(page(400, `id="${id}"`));
});

describe('publishing a DID', () => {
  async function reserve() {
    const partner = await newPartner();
    const { url: path, text } = await admin.post(`${partner.path}/entries`);
    const [url] = /http:[^&<]+\/api\/v1\/did\/[\w-]+/.exec(text);
    return { partner, path, url, ...(await logFor(url)) };
  }

  test.each(Object.entries(SAVED_FORMS))('takes a log saved %s', async (_, save) => {
    const { path, url, line, did } = await reserve();
    expect(await admin.upload(path, save(`${line}\n`))).toMatchObject(page(200, did));
    expect((await (await fetch(`${url}/did.jsonl`)).text()).trim()).toBe(line);
  });

  test('explains each fault beside the field, and passes no private key on', async () => {
    const [{ path, url, line, key }, other] = [await reserve(), await reserve()];
    const pem = key.export({ type: 'pkcs8', format: 'pem' });
    const uploadsBefore = await registry.metric(
      'svc_http_request_duration_seconds_count{method="PUT",route="/management',
    );
    for (const [content, explanation] of [
      ['', 'The file is empty'],
      [pem, 'holds a private key'],
      [JSON.stringify(key.export({ format: 'jwk' })), 'holds a private key'],
      [Buffer.from([0xff, 0xd8, 0xff]), 'not a DID log'],
      [JSON.stringify(JSON.parse(line), null, 2), 'pretty-printed'],
      [line.replace('assert-key-01', 'edited'), 'does not pass its checks'],
      [other.line, 'made for another address'],
    ]) {
      const answer = await admin.upload(path, content);
      expect(answer).toMatchObject(page(400, explanation));
      expect(answer.text).toContain('id="log-error"');
      expect(answer.text + portal.log()).not.toContain(pem.split('\n')[1]);
    }
    expect(
      await registry.metric('svc_http_request_duration_seconds_count{method="PUT",route="/management'),
    ).toBe(uploadsBefore);
    expect(await admin.post(path)).toMatchObject(page(400, 'Choose the file'));
    expect(await admin.upload(path, 'a'.repeat(2 ** 21))).toMatchObject(page(413, 'too large'));
    await admin.upload(path, line);
    expect(await admin.upload(path, (await logFor(url)).line)).toMatchObject(page(400, 'does not continue'));
  });

  test("is closed to viewers, and to another partner's entries", async () => {
    const [{ partner, path, line }, own] = [await reserve(), await newPartner(colleague)];
    await partner.admit(colleague, 'viewer');
    const answers = [
      await colleague.upload(path, line),
      await colleague.upload(path.replace(partner.id, own.id), line),
    ];
    expect(answers.map(({ status }) => status)).toEqual([403, 404]);
  });
});

describe('deleting a partner', () => {
  const inRegistry = async (id) =>
    (await registry.api.get(`/management/api/partners/${id}`).auth(OPERATOR_TOKEN, { type: 'bearer' }))
      .status;

  test('takes its name once it has published, drops its request and ends its tokens', async () => {
    const { partner, path } = await newRequest('Mistake AG');
    expect(await admin.post(`${partner.path}/delete`)).toMatchObject(
      page(400, '1 published entry stays readable'),
    );
    expect(await admin.post(`${partner.path}/delete`, { name: 'Mistake AG' })).toMatchObject(
      page(200, 'is deleted'),
    );
    expect([
      await inRegistry(partner.id),
      (await admin.get(partner.path)).status,
      (await operator.get(path)).status,
    ]).toEqual([404, 404, 404]);
    await expect(partner.publishDid()).rejects.toThrow('401');
  });

  test('is refused while it is trusted, and leaves the record of a withdrawal', async () => {
    const { partner, path } = await newRequest('Trusted AG');
    await operator.post(`${path}/approve`);
    expect(await admin.post(`${partner.path}/delete`, { name: 'Trusted AG' })).toMatchObject(
      page(400, 'withdraw it first'),
    );
    await operator.post(`${path}/withdraw`, { reason: 'Fraud' });
    await admin.post(`${partner.path}/delete`, { name: 'Trusted AG' });
    expect([await inRegistry(partner.id), await operator.get(path)]).toMatchObject([404, page(200, 'Fraud')]);
  });

  test('can be finished when the registry has lost it already', async () => {
    const { id, path } = await newPartner();
    await registry.api.delete(`/management/api/partners/${id}`).auth(OPERATOR_TOKEN, { type: 'bearer' });
    expect(await admin.get(path)).toMatchObject(page(200, 'no longer has this partner'));
    expect(await admin.post(`${path}/delete`)).toMatchObject(page(200, 'is deleted'));
  });
});

describe('languages', () => {
  const languageOf = async (visitor, path, preference = '*') =>
    /<html lang="(\w+)"/.exec(
      (await visitor.send(path, undefined, { 'accept-language': preference })).text,
    )[1];

  test.each([
    ['/', 'rm, it-CH;q=0.8, de;q=0.9', 'de'],
    ['/', 'ja', 'en'],
    ['/nowhere', 'fr-CH', 'fr'],
    ['/?ui_locales=rm+it-CH+de', 'fr', 'it'],
    ['/?lang=constructor', 'fr', 'fr'],
  ])('%s with the preference %s is in %s', async (path, preference, language) => {
    expect(await languageOf(new PortalVisitor(portal.url), path, preference)).toBe(language);
  });

  test('the switch is remembered, and goes before the rest', async () => {
    const visitor = new PortalVisitor(portal.url);
    await visitor.get('/?ui_locales=fr');
    await visitor.get('/?ui_locales=de');
    expect(await languageOf(visitor, '/', 'fr')).toBe('de');
    await visitor.get('/directory?lang=it');
    expect(await languageOf(visitor, '/?ui_locales=de', 'fr')).toBe('it');
  });

  test('errors, dates and plurals follow the language', async () => {
    const inGerman = { 'accept-language': 'de' };
    const partner = await newPartner();
    await partner.invite('viewer');
    await teams().updateOne({ _id: partner.id }, { $set: { 'members.0.joinedAt': new Date('2020-03-04') } });
    const members = () => admin.send(`${partner.path}/members`, undefined, inGerman);
    expect((await members()).text).toMatch(/>04\.03\.2020<.*>1 offene Einladung</);
    await partner.invite('viewer');
    expect(await members()).toMatchObject(page(200, '2 offene Einladungen'));
    expect(await admin.post('/register', { name: 'a'.repeat(201) }, inGerman)).toMatchObject(
      page(400, 'höchstens 200 Zeichen'),
    );
    expect(await admin.post('/register', { csrf_token: '' }, inGerman)).toMatchObject(
      page(403, 'Formular ist veraltet'),
    );
  });
});

describe('trusted participants', () => {
  test('repeated clicks grant once, a withdrawn right can be granted again, and a deactivated DID gets none', async () => {
    const { path, did, deactivate } = await newRequest();
    await operator.post(`${path}/approve`);
    for (let round = 0; round < 2; round++) {
      await operator.post(`${path}/ungrant`, { vct: 'boat-v1' });
      await times(4, () => operator.post(`${path}/grant`, { vct: 'boat-v1' }));
      expect(await statementsAbout(did)).toHaveLength(2);
    }
    await deactivate();
    expect(await operator.post(`${path}/grant`, { vct: 'berth-v1' })).toMatchObject(page(409, 'deactivated'));
  });

  test('withdrawal also ends a grant that is still under way, and a right that begins later', async () => {
    const { id, path, did } = await newRequest();
    await operator.post(`${path}/approve`);
    const statement = { type: 'TrustStatementIssuanceV1', subject: did, claims: { canIssue: 'late-v1' } };
    const state = (body) =>
      trustList.api.post('/management/api/trust-statements').auth(API_KEY, { type: 'bearer' }).send(body);
    const future = (await state({ ...statement, valid_from: '2099-01-01T00:00:00Z' })).body;
    await stack.db
      .collection('portal_participations')
      .updateOne({ _id: id }, { $set: { grantsUnderWay: [{ vct: 'late-v1', key: id }] } });
    await operator.post(`${path}/withdraw`, { reason: 'Dissolved' });

    // The held-up call arrives only now.
    expect((await state(statement).set('idempotency-key', id)).body.active).toBe(false);
    expect(
      (await stack.db.collection('trust_statements').findOne({ _id: future.id })).revokedAt,
    ).not.toBeNull();
    expect((await operator.post(`${path}/ungrant`, { vct: 'late-v1' })).status).toBe(409);
  });

  test("the DID must be the partner's own, uploaded and active, and have no other request", async () => {
    const { partner, did } = await newRequest();
    const [foreign, ended] = [await (await newPartner(colleague)).publishDid(), await partner.publishDid()];
    await ended.deactivate();
    for (const other of [foreign.did, ended.did, ''])
      expect(await partner.apply(other)).toMatchObject(page(400, 'published DIDs'));
    expect(await partner.apply(did)).toMatchObject(page(400, 'has a request already'));
    expect(await partner.apply(did, { language: 'rm' })).toMatchObject(
      page(400, 'Enter the name in Rumantsch'),
    );
  });

  test('approving issues one statement: after an outage, and from many clicks on two replicas', async () => {
    const [{ path, did }, replica] = await Promise.all([newRequest(), portal.replica()]);
    link.cut();
    expect(await operator.post(`${path}/approve`)).toMatchObject(page(503, 'trust list is not available'));
    link.restore();
    expect([
      (await operator.post(`${path}/reject`, { reason: 'No' })).status,
      await operator.get(path),
    ]).toMatchObject([409, page(200, 'Finish approving')]);
    const answers = await times(10, (turn) =>
      operator.post(`${[portal, replica][turn % 2].url}${path}/approve`),
    );
    expect(answers).toMatchObject(Array(10).fill(page(200, 'is approved')));
    const statements = await statementsAbout(did, '?filter_active=false');
    expect(
      statements.map((statement) => JSON.parse(Buffer.from(statement.split('.')[1], 'base64url'))),
    ).toMatchObject([
      { vct: 'TrustStatementMetadataV1', sub: did, orgName: { de: 'Boat Club' }, prefLang: 'de' },
    ]);
  });

  test('a DID that was deactivated meanwhile is not approved; a rejection needs a reason, which the partner sees', async () => {
    const [ended, { partner, path, did }] = [await newRequest(), await newRequest()];
    await ended.deactivate();
    expect(await operator.post(`${ended.path}/approve`)).toMatchObject(page(409, 'deactivated'));
    expect(await operator.post(`${path}/reject`, { reason: ' ' })).toMatchObject(
      page(400, 'Give the partner a reason'),
    );
    await operator.post(`${path}/reject`, { reason: 'Not in the register' });
    expect(await admin.get(`${partner.path}/trust`)).toMatchObject(page(200, 'Not in the register'));
    for (const action of ['approve', 'grant'])
      expect((await operator.post(`${path}/${action}`, { vct: 'v' })).status).toBe(409);
    expect([await statementsAbout(did), (await partner.apply(did)).status]).toEqual([[], 200]);
  });

  test('rights are granted and withdrawn, the directory lists the trusted alone, and withdrawal revokes everything', async () => {
    const { partner, id, path, did } = await newRequest('Zürich (Hafen) AG');
    const visitor = new PortalVisitor(portal.url);
    const listed = async (q) =>
      (await visitor.get(`/directory?q=${encodeURIComponent(q)}`)).text.includes(`/directory/${id}`);
    expect([await listed(''), (await visitor.get(`/directory/${id}`)).status]).toEqual([false, 404]);
    await operator.post(`${path}/approve`);
    expect(await Promise.all(['', 'ag ZURICH', '(hafen', did, '.*', 'basel', '\0'].map(listed))).toEqual([
      true,
      true,
      true,
      true,
      false,
      false,
      true,
    ]);

    for (const vct of ['boat-v1', 'boat-v1', 'berth-v1', 'pilot-v1'])
      await operator.post(`${path}/grant`, { vct });
    await operator.post(`${path}/ungrant`, { vct: 'pilot-v1' });
    expect((await visitor.get(`/directory/${id}`)).text.match(/\w+-v1|it@example/g)).toEqual([
      'berth-v1',
      'boat-v1',
    ]);
    expect(await statementsAbout(did)).toHaveLength(3);

    link.cut();
    expect((await operator.post(`${path}/withdraw`, { reason: 'Dissolved' })).status).toBe(503);
    link.restore();
    await operator.post(`${path}/withdraw`);
    expect([
      await statementsAbout(did),
      await listed(''),
      await admin.get(`${partner.path}/trust`),
    ]).toMatchObject([[], false, page(200, 'Dissolved')]);
  });
});

describe('protocol 2.0', () => {
  const RIGHT = 'protected-issuance-authorization-trust-statement';
  const claimsAbout = async (did, type) =>
    (await trustList.api.get(`/api/v2/${type}/?sub=${encodeURIComponent(did)}`)).body.content.map(decodeJwt);
  const current = async (list) => decodeJwt(await (await fetch(`${trustList.url}/api/v2/${list}`)).text());

  test('approvals, grants and withdrawals act on it too', async () => {
    const { path, did } = await newRequest();
    await operator.post(`${path}/approve`, { state_actor: 'state_actor' });
    const long = `https://types.example/${'long/'.repeat(10)}boat`;
    for (const vct of [long, long, 'pilot-v1']) await operator.post(`${path}/grant`, { vct });
    await operator.post(`${path}/ungrant`, { vct: 'pilot-v1' });
    expect([await claimsAbout(did, 'identity-trust-statement'), await claimsAbout(did, RIGHT)]).toMatchObject(
      [
        [{ entity_name: 'Boat Club', 'entity_name#de': 'Boat Club', is_state_actor: true }],
        [{ can_issue: { vct: long, vct_name: long.slice(-40) } }],
      ],
    );
    await operator.post(`${path}/withdraw`, { reason: 'Dissolved' });
    expect([await claimsAbout(did, 'identity-trust-statement'), await claimsAbout(did, RIGHT)]).toEqual([
      [],
      [],
    ]);
  });

  test('a participant that an earlier release approved gets its statements, but none for a withdrawn right', async () => {
    const { id, did: subject } = await newRequest();
    const manage = (method, path = '') =>
      trustList.api[method](`/management/api/trust-statements${path}`).auth(API_KEY, { type: 'bearer' });
    const state = async (type, claims) => (await manage('post').send({ type, subject, claims })).body.id;
    const statementId = await state('TrustStatementMetadataV1', { orgName: { de: 'Boat Club' } });
    await state('TrustStatementIssuanceV1', { canIssue: 'kept-v1' });
    await manage('delete', `/${await state('TrustStatementIssuanceV1', { canIssue: 'withdrawn-v1' })}`);
    const participations = stack.db.collection('portal_participations');
    await participations.updateOne({ _id: id }, { $set: { state: 'APPROVED', statementId } });
    await eventually(async () =>
      expect((await participations.findOne({ _id: id })).hasV2Statements).toBe(true),
    );
    expect([
      await claimsAbout(subject, 'identity-trust-statement'),
      await claimsAbout(subject, RIGHT),
    ]).toMatchObject([
      [{ entity_name: 'Boat Club', is_state_actor: false }],
      [{ can_issue: { vct: 'kept-v1' } }],
    ]);
  });

  test('only an operator manages the two lists, and changes made at once are all kept', async () => {
    const [types, flags] = ['/operator/protected-types', '/operator/non-compliance'];
    for (const path of [types, flags]) {
      const answers = [await admin.get(path), await admin.post(path), await admin.post(`${path}/remove`)];
      expect(answers.map(({ status }) => status)).toEqual([403, 403, 403]);
    }
    await Promise.all(['a', 'b', 'b', '<c>'].map((vct) => operator.post(types, { vct })));
    expect(await operator.post(`${types}/remove`, { vct: 'a' })).toMatchObject(page(200, '&#60;c&#62;'));
    expect((await current('protected-issuance-trust-list')).vct_values.sort()).toEqual(['<c>', 'b']);

    const { id, path, did: actor } = await newRequest();
    await operator.post(`${path}/approve`);
    expect(await operator.post(flags, { actor: `${actor}#key`, reason: 'Fraud' })).toMatchObject(
      page(400, 'whole DID'),
    );
    await operator.post(flags, { actor, reason: 'Fraud' });
    expect((await current('non-compliance-trust-list')).non_compliant_actors).toEqual([
      { actor, reason: 'Fraud', flagged_at: expect.stringMatching(/:\d\dZ$/) },
    ]);
    expect(await admin.get(`/directory/${id}`)).toMatchObject(page(200, 'Non-compliant'));
    await operator.post(`${flags}/remove`, { actor });
    expect((await current('non-compliance-trust-list')).non_compliant_actors).toEqual([]);
  });
});

describe('sessions', () => {
  test("a form needs the session's own token, and the portal's origin", async () => {
    const fields = { name: 'Forged', contact_email: 'it@example.org' };
    const forged = [{ csrf_token: '' }, { csrf_token: colleague.csrfToken }].map((token) =>
      admin.post('/register', { ...fields, ...token }),
    );
    const answers = await Promise.all([
      ...forged,
      admin.post('/register', fields, { origin: 'https://other.example' }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 403]);
  });

  test('pages have a strict policy, and the cookie is closed to scripts and other sites', async () => {
    const { headers } = await admin.get('/');
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'none';(?!.*unsafe).*frame-ancestors 'none'; form-action 'self'$/,
    );
    expect(headers.get('cache-control')).toBe('no-store');
    expect(admin.setCookies.find((line) => line.startsWith('svc-session='))).toMatch(
      /; HttpOnly; SameSite=Lax$/,
    );
  });

  test('over https the cookie is Secure and bound to the host', async () => {
    const secure = await portal.replica();
    await secure.restart({ EXTERNAL_URL: 'https://portal.example' });
    const { headers } = await secure.api.get('/sign-in').expect(303);
    expect(headers['set-cookie'][0]).toMatch(
      /^__Host-svc-sign-in=[\w-]+; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
    );
    expect(headers.location).toMatch(/code_challenge_method=S256/);
  });

  test("a sign-in returns to the portal's own pages only, and needs its own state", async () => {
    const landings = await Promise.all(
      ['/join', '//other.example', 'https://other.example'].map(
        async (next) => (await PortalVisitor.signedIn(portal.url, 'partner', next)).landing.url,
      ),
    );
    expect(landings).toEqual(['/join', '/', '/'].map((path) => portal.url + path));
    const visitor = new PortalVisitor(portal.url);
    expect(await visitor.get('/sign-in/callback?code=a&state=b')).toMatchObject(page(400, 'another browser'));
    await visitor.get('/sign-in');
    expect(await visitor.get('/sign-in/callback?code=a&state=b')).toMatchObject(
      page(400, 'could not be verified'),
    );
    expect((await visitor.get('/join')).status).toBe(401);
  });

  test('a session ends on the server: at sign-out, and at its time', async () => {
    const [leaving, staying] = await times(2, () => PortalVisitor.signedIn(portal.url, 'partner'));
    const cookies = new Map(leaving.cookies);
    await leaving.post('/sign-out');
    expect((await Object.assign(leaving, { cookies }).get('/join')).status).toBe(401);
    await stack.db.collection('portal_sessions').updateMany({}, { $set: { expiresAt: new Date() } });
    expect((await staying.get('/join')).status).toBe(401);
  });
});
