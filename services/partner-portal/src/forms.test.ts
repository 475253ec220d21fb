// Each form is sent as a double click sends it: the browser hangs up on the first request, which the server still
// works on, and shows the answer to the second. The two go to different replicas, whose backends are slow.
import { request } from 'node:http';
import { beforeAll, expect, test } from '@jest/globals';
import { eventually, logFor, PortalVisitor, TcpProxy, useStack } from '@svc-trust/testing';

const stack = useStack();
const [links, sentTo] = [[], []];
let portal, replica, admin, colleague, operator;

beforeAll(async () => {
  const [trustList, registry] = [await stack.trustList(), await stack.registry()];
  for (const url of [registry.url, trustList.url, stack.stores.MONGODB_URL])
    links.push(await TcpProxy.to(url));
  const [REGISTRY_URL, TRUST_LIST_URL, MONGODB_URL] = links.map(({ url }) => url);
  portal = await stack.portal({ REGISTRY_URL, TRUST_LIST_URL, MONGODB_URL, LOG_LEVEL: 'debug' });
  replica = await portal.replica();
  [admin, colleague, operator] = await Promise.all(
    ['partner', 'colleague', 'operator'].map((account) => PortalVisitor.signedIn(portal.url, account)),
  );
});

const count = (collection, filter) => stack.db.collection(collection).countDocuments(filter);
const shown = ({ text }, id) => new RegExp(`id="${id}" ?>([^<]+)<`).exec(text)[1];

/** The action and the hidden fields of the page's first form whose action ends like this. */
function formOn({ text }, ending) {
  const [, action, content] = new RegExp(`<form method="post" action="([^"]*${ending})"(.*?)</form>`).exec(
    text,
  );
  const hidden = [...content.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)];
  return { action, hidden: Object.fromEntries(hidden.map(([, name, value]) => [name, value])) };
}

function encode(fields) {
  if (!fields.log) return new URLSearchParams(fields);
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return form;
}

/** Returns the page that the person ends on, and how many changes the registry and the trust list have made. */
async function doubleClick(visitor, page, ending, fields = {}) {
  const { action, hidden } = formOn(await visitor.get(page), ending);
  const changes = async () =>
    (await count('registry_audit', { actingFor: { $exists: true } })) + (await count('trust_statements'));
  const [changesBefore, formsBefore] = [await changes(), await count('portal_sent_forms')];
  const first = new Response(encode({ ...hidden, ...fields }));
  const headers = { cookie: visitor.cookie, 'content-type': first.headers.get('content-type') };
  for (const link of links) link.latencyMs = 25;
  const abandoned = request(portal.url + action, { method: 'POST', headers, agent: false }).on(
    'error',
    () => undefined,
  );
  abandoned.end(Buffer.from(await first.arrayBuffer()));
  await eventually(async () => expect(await count('portal_sent_forms')).toBe(formsBefore + 1));
  abandoned.destroy();
  const answer = await visitor.send(replica.url + action, encode({ ...hidden, ...fields }));
  for (const link of links) link.latencyMs = 0;
  sentTo.push(action);
  expect([action, answer.status]).toEqual([action, 200]);
  return { ...answer, path: new URL(answer.url).pathname, changes: (await changes()) - changesBefore };
}

const did = (changes, text) => ({ changes, text: expect.stringContaining(text) });
let partner, published;

test('registering, and managing an application', async () => {
  const registered = await doubleClick(admin, '/register', '/register', {
    name: 'Boat Club',
    contact_email: 'it@example.org',
  });
  expect([registered, await count('portal_teams')]).toMatchObject([did(1, 'is registered'), 1]);
  partner = registered.path;

  const worksWith = async (page) => {
    const credentials = {
      client_id: shown(page, 'customer_key'),
      client_secret: shown(page, 'customer_secret'),
    };
    const { api } = await stack.registry();
    return (
      await api
        .post('/oauth/token')
        .type('form')
        .send({ grant_type: 'client_credentials', ...credentials })
    ).status;
  };
  const created = await doubleClick(admin, `${partner}/applications`, '/applications', {
    name: 'Backend',
    status: 'status',
  });
  expect([created.changes, await worksWith(created)]).toEqual([1, 200]);
  const [application] = /\/partners\/[\w-]+\/applications\/[\w-]{36}/.exec(
    (await admin.get(`${partner}/applications`)).text,
  );
  const replaced = await doubleClick(admin, application, '/credentials');
  expect([replaced.changes, await worksWith(replaced), await worksWith(created)]).toEqual([1, 200, 401]);
  expect(JSON.stringify(await stack.db.collection('portal_sent_forms').find().toArray())).not.toContain(
    shown(replaced, 'customer_secret'),
  );
  expect(await doubleClick(admin, application, application, { identifier: 'identifier' })).toMatchObject(
    did(1, 'are saved'),
  );
  expect(await doubleClick(admin, application, '/delete')).toMatchObject(did(1, 'is deleted'));
});

test('inviting, joining, changing a role and removing', async () => {
  const members = `${partner}/members`;
  await doubleClick(admin, members, '/invitations', { role: 'viewer' });
  expect((await admin.get(members)).text).toContain('1 open invitation<');
  expect(await doubleClick(admin, members, '/cancel')).toMatchObject(did(0, 'is cancelled'));
  const code = shown(await doubleClick(admin, members, '/invitations', { role: 'viewer' }), 'code');
  expect(await doubleClick(colleague, '/join', '/join', { code })).toMatchObject(did(0, 'have joined'));
  const { personId } = (await stack.db.collection('portal_teams').findOne()).members[1];
  expect(await doubleClick(admin, members, `${personId}/role`, { role: 'developer' })).toMatchObject(
    did(0, 'role is changed'),
  );
  expect(await doubleClick(admin, members, `${personId}/remove`)).toMatchObject(did(0, 'is removed'));
});

test('publishing a DID', async () => {
  const reserved = await doubleClick(admin, `${partner}/entries`, '/entries');
  expect(reserved.changes).toBe(1);
  published = await logFor(/http:[^&<]+\/api\/v1\/did\/[\w-]+/.exec(reserved.text)[0]);
  const log = new File([published.line], 'did.jsonl');
  expect(await doubleClick(admin, reserved.path, reserved.path, { log })).toMatchObject(
    did(1, 'is published'),
  );
});

test("applying, and the operator's decisions", async () => {
  const apply = async () => {
    const fields = { did: published.did, contact_email: 'it@example.org', language: 'de', name_de: 'Verein' };
    expect(await doubleClick(admin, `${partner}/trust`, '/trust', fields)).toMatchObject(
      did(0, 'request is sent'),
    );
    return /\/operator\/requests\/[\w-]+/.exec((await operator.get('/operator')).text)[0];
  };
  expect(await doubleClick(operator, await apply(), '/reject', { reason: 'No' })).toMatchObject(
    did(0, 'is rejected'),
  );
  const path = await apply();
  // Each is one statement in each protocol.
  expect(await doubleClick(operator, path, '/approve')).toMatchObject(did(2, 'is approved'));
  expect(await doubleClick(operator, path, '/grant', { vct: 'boat' })).toMatchObject(did(2, 'is granted'));
  expect(await doubleClick(operator, path, '/ungrant', { vct: 'boat' })).toMatchObject(
    did(0, 'is withdrawn'),
  );
  expect(await doubleClick(operator, path, '/withdraw', { reason: 'No' })).toMatchObject(
    did(0, 'is withdrawn'),
  );
});

test.each([
  ['/operator/protected-types', { vct: 'boat' }],
  ['/operator/non-compliance', { actor: 'did:web:flagged.example', reason: 'Fraud' }],
])('adding to and removing from %s', async (path, fields) => {
  expect((await doubleClick(operator, path, path, fields)).changes).toBe(1);
  expect((await doubleClick(operator, path, '/remove', fields)).changes).toBe(1);
});

test('deleting the partner, and signing out', async () => {
  expect(await doubleClick(admin, partner, '/delete', { name: 'Boat Club' })).toMatchObject(
    did(1, 'is deleted'),
  );
  const [{ action, hidden }, { cookie }] = [formOn(await admin.get('/'), '/sign-out'), admin];
  for (const { url } of [portal, replica])
    expect(await admin.send(url + action, hidden, { cookie })).toMatchObject({
      status: 200,
      text: expect.stringContaining('signed out'),
    });
  sentTo.push(action);
});

test('those were all the forms', () => {
  const { routes } = JSON.parse(
    portal
      .log()
      .split('\n')
      .find((line) => line.includes('"routes"')),
  );
  const patterns = routes.flatMap((route) => /^POST (.*)/.exec(route)?.[1].replace(/:\w+/g, '[\\w-]+') ?? []);
  expect(
    patterns.filter((pattern) => !sentTo.some((action) => new RegExp(`^${pattern}$`).test(action))),
  ).toEqual([]);
});

test('a late repeat does nothing and shows no secret, an unanswered one says so, and a changed form is a new act', async () => {
  const { action, hidden } = formOn(await colleague.get('/register'), '/register');
  const register = (name) => colleague.send(action, { ...hidden, name, contact_email: 'it@example.org' });
  const [forms, before] = [stack.db.collection('portal_sent_forms'), await count('portal_teams')];
  await register('One');
  await forms.updateMany({}, { $set: { sentAt: new Date(Date.now() - 3_600_000) } });
  expect(await register('One')).toMatchObject({
    status: 409,
    text: expect.stringContaining('nothing was done now'),
  });
  await forms.updateMany({}, { $unset: { answer: '' } });
  expect(await register('One')).toMatchObject({ status: 409, text: expect.stringContaining('cannot tell') });
  await register('Two');
  expect(await count('portal_teams')).toBe(before + 2);
});
