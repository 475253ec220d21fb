// The 21 MB that the Swiss profile recommends. The stack fails this file if a service runs out of its heap.
import { beforeAll, expect, test } from '@jest/globals';
import { encryptJson } from '@svc-trust/crypto';
import {
  bind,
  dcql,
  disclosureOf,
  ForeignIssuer,
  startVerification,
  times,
  useMockServer,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';

const LIMIT = 21 * 1024 * 1024;
const [stack, server] = [useStack(), useMockServer()];
let verifier, foreign;
beforeAll(async () => {
  verifier = await stack.verifier({ VERIFIER_PROFILE: 'swiss', MAX_SUBMISSION_BYTES: String(LIMIT) });
  foreign = await ForeignIssuer.on(server);
});

const start = (changes) =>
  startVerification(verifier, {
    accepted_issuer_dids: [foreign.did],
    dcql_query: dcql({ claims: [{ path: ['scan'] }] }),
    ...changes,
  });
const jweOf = ({ client_metadata: metadata }, content, zip) =>
  encryptJson(content, { jwk: metadata.jwks.keys[0], enc: 'A256GCM', zip });
async function post({ request }, body) {
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const answer = await fetch(request.response_uri, { method: 'POST', headers, body });
  return { status: answer.status, ...(await answer.json()) };
}
const formOf = async ({ request }, credential, zip) =>
  `response=${await jweOf(request, { vp_token: { id: [await bind(credential, request)] } }, zip)}`;
const parts = (verificationId) =>
  stack.db.collection('verification_parts').find({ verificationId }).toArray();

test('a submission of 21 MB is verified, stored encrypted, read back whole, and erased', async () => {
  // One letter beyond Latin-1 doubles what each copy of the text takes in the heap.
  const scan = `Ł${'A'.repeat(11_900_000)}`;
  const [started, credential] = [
    await start({ reference: 'large' }),
    await foreign.issue({ claims: { scan } }),
  ];
  const form = await formOf(started, credential);
  expect(form.length).toBeGreaterThan(21_000_000);
  expect(await post(started, form)).toEqual({ status: 200 });

  const { wallet_response: response, evidence } = await started.read('?include=evidence');
  expect(response.credential_subject_data.id[0].scan === scan).toBe(true);
  expect(evidence.vp_token.id[0].startsWith(`${credential.jwt}~${credential.disclosures[0]}~`)).toBe(true);
  const [listed] = (await verifier.management.api.get(`${VERIFICATIONS}?reference=large`)).body.content;
  expect(listed.warnings.at(-1)).toContain('too large for a listing');
  expect(new Set((await parts(started.id)).map(({ text }) => text.slice(0, 3)))).toEqual(new Set(['v1.']));
  await verifier.management.api.delete(`${VERIFICATIONS}/${started.id}`).expect(204);
  expect(await parts(started.id)).toEqual([]);
});

test('of several at once, each is verified or told to try again', async () => {
  const credential = await foreign.issue({ claims: { scan: `Ł${'A'.repeat(11_000_000)}` } });
  const prepared = await times(4, async (index) => {
    const started = await start();
    return [started, await formOf(started, credential, index % 2 ? 'DEF' : undefined)];
  });
  const statuses = await Promise.all(
    prepared.map(async ([started, form]) => (await post(started, form)).status),
  );
  expect([...new Set(statuses)].filter((status) => status !== 503)).toEqual([200]);
});

test('one that is large through many small things is refused, and the verification stays open', async () => {
  const started = await start();
  const dense = disclosureOf('scan', Array(5000).fill({}));
  const forms = {
    'escaped characters': `response=${'+%41'.repeat(5_000_000)}`,
    'JSON values': `response=${await jweOf(started.request, { vp_token: Array(9_000_000).fill(0) }, 'DEF')}`,
    'its credentials may hold': await formOf(
      started,
      await foreign.issue({ disclosures: Array(900).fill(dense) }),
      'DEF',
    ),
    'only SD-JWTs': `response=${await jweOf(started.request, { vp_token: { other: ['g'.repeat(20_000_000)] } }, 'DEF')}`,
  };
  for (const [cause, form] of Object.entries(forms))
    expect(await post(started, form)).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
  expect((await post(started, 'a'.repeat(LIMIT + 1))).status).toBe(413);
  expect((await started.read()).state).toBe('PENDING');
});
