import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  certifiedSdJwt,
  eventually,
  expectRefusal,
  expectVerdict,
  ForeignCertificate,
  foreignMdoc,
  inDays,
  mdocQuery,
  placeOn,
  presentUnderHaip,
  scratchFile,
  serviceType,
  statusListCwt,
  useMockServer,
  useStack,
  VERIFICATIONS,
  WRITE_LIST,
} from '@svc-trust/testing';

const [stack, server] = [useStack(), useMockServer()];
const [first, second, listRoot] = await Promise.all(
  ['First', 'Second', 'Lists'].map((name) => ForeignCertificate.root({ name })),
);
const [ofFirst, ofSecond, ecSigner, rsaSigner] = await Promise.all([
  first.issue(),
  second.issue(),
  listRoot.issue(),
  listRoot.issue({ alg: 'RS256' }),
]);
const SIGNERS = { 'etsi-119-602': ecSigner, 'etsi-119-612': rsaSigner, vical: ecSigner };

let verifier;
const lists = {};

function addList(name, format, more) {
  const place = placeOn(server);
  const write = (parties, options) =>
    WRITE_LIST[format](parties, options?.signer ?? SIGNERS[format], options);
  lists[name] = {
    ...place,
    write,
    source: { url: place.url, format, certificate: SIGNERS[format]?.pem, ...more },
    /** Resolves once the verifier has read it, which it has when it asks again. */
    async publish(...args) {
      const before = place.requests().length;
      place.serve(write(...args));
      await eventually(() => expect(place.requests().length).toBeGreaterThan(before + 1));
    },
  };
  place.serve(write([first], { sequence: 5 }));
}

beforeAll(async () => {
  for (const format of Object.keys(WRITE_LIST)) addList(format, format);
  addList('under a root', 'vical', { certificate: scratchFile(listRoot.der) });
  addList('narrow', 'etsi-119-602', {
    credential_types: ['test-v1'],
    service_types: [serviceType('PubEAA/Issuance')],
  });
  for (const name of ['ending', 'broken', 'kept', 'parties']) addList(name, 'etsi-119-602');
  lists.broken.serve('<html>');
  const sources = Object.fromEntries(Object.entries(lists).map(([name, { source }]) => [name, source]));
  sources.file = { file: scratchFile(first.pem), format: 'pem' };
  verifier = await stack.certifiedVerifier({
    TRUSTED_LISTS_FILE: scratchFile(sources),
    TRUST_REFRESH_INTERVAL_SEC: '1',
  });
});

const present = (signer, name, body) =>
  presentUnderHaip(verifier, foreignMdoc(signer), { trusted_lists: [name].flat(), ...body });
async function gauge(name, list) {
  const { text } = await verifier.wallet.operations.get('/metrics');
  return Number(new RegExp(`^svc_trusted_list_${name}{list="${list}".*} (\\d)$`, 'm').exec(text)[1]);
}

test.each(Object.keys(WRITE_LIST))('a list as %s says whom to trust, and is refreshed', async (name) => {
  expectVerdict(await present(ofFirst, name), null);
  expectVerdict(await present(ofSecond, name), 'issuer_not_accepted');
  await lists[name].publish([second], { sequence: 6 });
  expectVerdict(await present(ofSecond, name), null);
  expectVerdict(await present(ofFirst, name), 'issuer_not_accepted');
});

describe.each(Object.keys(SIGNERS))('a list as %s', (name) => {
  test('is not replaced by an older one, or by that of another signer', async () => {
    await lists[name].publish([second], { sequence: 7 });
    const stranger = await ForeignCertificate.root({ name: 'Signer', alg: SIGNERS[name].alg });
    for (const options of [{ sequence: 6 }, { sequence: 8, signer: stranger }]) {
      await lists[name].publish([first], options);
      expectVerdict(await present(ofFirst, name), 'issuer_not_accepted');
      expectVerdict(await present(ofSecond, name), null);
      expect([await gauge('stale', name), await gauge('refresh_failing', name)]).toEqual([0, 1]);
    }
  });
});

test.each(['file', 'under a root'])('the list "%s" is read', async (name) => {
  expectVerdict(await present(ofFirst, name), null);
});

test("service_types and credential_types narrow a list, as do a VICAL's own doctypes", async () => {
  await lists.narrow.publish([first, { certificate: second, type: serviceType('PubEAA/Issuance') }], {
    sequence: 6,
  });
  const check = (signer, name = 'narrow') =>
    presentUnderHaip(verifier, certifiedSdJwt(signer), { trusted_lists: [name] });
  expectVerdict(await check(ofSecond), null);
  expectVerdict(await check(ofFirst), 'issuer_not_accepted', 'no trusted certificate');
  expectVerdict(await present(ofSecond, 'narrow'), 'issuer_not_accepted', 'is trusted for ["test-v1"]');
  expectVerdict(await check(ofFirst, 'under a root'), 'issuer_not_accepted', 'not for "test-v1"');
});

test("a party's revocation service signs its status lists, but no credentials and nobody else's lists", async () => {
  const status = placeOn(server);
  status.serve(statusListCwt(status.url, ofSecond, 0));
  const mdoc = foreignMdoc(ofFirst, { mso: { status: { status_list: { uri: status.url, idx: 0 } } } });
  const check = () => presentUnderHaip(verifier, mdoc, { trusted_lists: ['parties'] });
  const revocation = { certificate: second, type: serviceType('PID/Revocation') };
  await lists.parties.publish([[first, revocation]], { sequence: 6 });
  expectVerdict(await check(), null);
  expectVerdict(await present(ofSecond, 'parties'), 'issuer_not_accepted');
  await lists.parties.publish([first, revocation], { sequence: 7 });
  expectVerdict(await check(), 'unresolvable_status_list');
});

test('etsi_tl asks for an issuer on that very list', async () => {
  const asking = (name) => ({
    dcql_query: mdocQuery({ trusted_authorities: [{ type: 'etsi_tl', values: [lists[name].url] }] }),
  });
  expectVerdict(await present(ofFirst, ['kept', 'broken'], asking('kept')), null);
  expectVerdict(
    await present(ofFirst, ['kept', 'broken'], asking('broken')),
    'invalid_presentation_submission',
    'trusted_authorities',
  );
});

test('a list that cannot be read harms only the verifications that have nothing else', async () => {
  expectVerdict(
    await present(ofFirst, 'broken'),
    'issuer_not_accepted',
    'the trusted list "broken" cannot be used',
  );
  expectVerdict(await present(ofFirst, ['broken', 'file']), null);
  await verifier.wallet.operations.get('/health/ready').expect(200);
});

test('a list is stale after its next update, as the refusal, the metric and the doctor say, until its successor comes', async () => {
  await lists.ending.publish([first], { sequence: 6, nextUpdate: inDays(6 / 86_400) });
  await eventually(async () => expect(await gauge('stale', 'ending')).toBe(1));
  expectVerdict(await present(ofFirst, 'ending'), 'issuer_not_accepted', 'has been stale since');
  const { code, stdout } = await verifier.wallet.run('--doctor');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/"ending".*past its next update.*it is stale/)]);
  expect(stdout).toMatch(/"file".*names 1 certificate/);
  await lists.ending.publish([first], { sequence: 7 });
  expectVerdict(await present(ofFirst, 'ending'), null);
});

test('after a restart, the stored copy is used, and an older one is still refused', async () => {
  lists.kept.serve(lists.kept.write([second], { sequence: 4 }));
  await verifier.wallet.restart();
  expectVerdict(await present(ofFirst, 'kept'), null);
  expectVerdict(await present(ofSecond, 'kept'), 'issuer_not_accepted');
  await eventually(() => expect(verifier.wallet.log()).toContain('sequence number is 4, not 5 or more'));
});

test('an unknown name is refused at the creation', async () => {
  const answer = await verifier.management.api
    .post(VERIFICATIONS)
    .send({ profile: 'haip', dcql_query: mdocQuery(), trusted_lists: ['eu'] });
  expectRefusal(answer, 400, 'invalid_request', '"eu" is not in the TRUSTED_LISTS_FILE');
});

test.each([
  ['give either url or file', { format: 'pem' }],
  ["that of the list's signer", { file: 'list', format: 'vical' }],
  ['needs https', { url: 'http://lists.example/roots.pem', format: 'pem' }],
  ['holds a private key', { file: 'list', format: 'vical', certificate: ecSigner.keyPem }],
  ['credential_type', { file: 'list', format: 'pem', credential_type: ['a'] }],
])('a faulty TRUSTED_LISTS_FILE is named: %s', async (cause, list) => {
  const { code, stdout } = await verifier.wallet.run('--doctor', {
    TRUSTED_LISTS_FILE: scratchFile({ list }),
  });
  expect([code, stdout]).toEqual([1, expect.stringContaining(cause)]);
});
