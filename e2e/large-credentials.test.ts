import { randomBytes } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { encryptJson } from '@svc-trust/crypto';
import {
  createOffer,
  dcql,
  expectRefusal,
  PERSON,
  startVerification,
  tally,
  times,
  useStack,
} from '@svc-trust/testing';
import { collect, disclose } from '@svc-trust/wallet';

const MIB = 2 ** 20;
const stack = useStack();
let issuer, verifier;
beforeAll(async () => {
  [issuer, verifier] = [await stack.issuer(), await stack.verifier()];
});

const start = (more) =>
  startVerification(verifier, { accepted_issuer_dids: [issuer.identity.did], dcql_query: dcql(), ...more });
const encrypted = async ({ client_metadata }, content, zip) => ({
  response: await encryptJson(content, { jwk: client_metadata.jwks.keys[0], enc: 'A256GCM', zip }),
});

// On a connection that stays open, as an ingress has it, the rest of a refused body is read and dropped.
// Under supertest's `Connection: close`, an early refusal races with the upload.
const postForm = (id, form) =>
  verifier.wallet.api
    .post(`/oid4vp/api/request-object/${id}/response-data`)
    .set('connection', 'keep-alive')
    .type('form')
    .send(form);

test.each([
  ['plain', 'direct_post', (_, content) => content],
  ['encrypted', 'direct_post.jwt', encrypted],
  ['encrypted and compressed', 'direct_post.jwt', (request, content) => encrypted(request, content, 'DEF')],
])(
  'the largest credential that an offer can hold is presented whole, %s',
  async (_, response_mode, encode) => {
    const credential_subject_data = {
      ...PERSON,
      portrait: randomBytes(783_000).toString('base64'),
      list: Array(995).fill(0),
    };
    const [held] = await collect((await createOffer(issuer, { credential_subject_data })).deeplink);
    const { request, submit, read } = await start({ response_mode });
    const token = await disclose(
      held,
      Object.keys(credential_subject_data).map((name) => [name]),
      request,
    );
    await submit(await encode(request, { vp_token: { id: [token] } })).expect(200);
    const { wallet_response: response, evidence } = await read('?include=evidence');
    expect([response.credential_subject_data.id, evidence.vp_token.id]).toMatchObject([
      [credential_subject_data],
      [token],
    ]);
  },
);

test('beyond the limit, as sent, inflated or written as JSON, the refusal names it and the verification stays open', async () => {
  const [plain, withJwe] = [await start(), await start({ response_mode: 'direct_post.jwt' })];
  const limit = '4 MiB (4194304 bytes)';
  expectRefusal(await postForm(plain.id, `vp_token=${'a'.repeat(4 * MIB)}`), 413, 'payload_too_large', limit);
  const numbers = await postForm(plain.id, `vp_token={"id":[[${'1e20,'.repeat(800_000)}0]]}`);
  expectRefusal(numbers, 413, 'payload_too_large', limit);
  const bomb = await encrypted(withJwe.request, { vp_token: 'a'.repeat(4 * MIB) }, 'DEF');
  expectRefusal(await withJwe.submit(bomb), 400, 'AUTHORIZATION_REQUEST_MISSING_ERROR_PARAM', limit);
  expect([(await plain.read()).state, (await withJwe.read()).state]).toEqual(['PENDING', 'PENDING']);
});

// The stack fails this file if the service crashes or answers 500.
test.each([4, 6])(
  'with a limit of %d MiB, the costliest JSON is refused within the heap',
  async (mebibytes) => {
    await verifier.wallet.restart({ MAX_SUBMISSION_BYTES: String(mebibytes * MIB) });
    const nested = `${'['.repeat(28)}${']'.repeat(28)},`;
    const fillings = ['{},', nested].map((item) =>
      item.repeat(Math.floor((mebibytes * MIB - 100) / item.length)),
    );
    const statuses = await times(6, async (index) => {
      const { id } = await start();
      return (await postForm(id, `vp_token={"id":[[${fillings[index % 2]}0]]}`)).status;
    });
    expect(Object.keys(tally(statuses)).filter((status) => status !== '503')).toEqual(['400']);
  },
);
