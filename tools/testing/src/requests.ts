import { expect } from '@jest/globals';
import { encryptJson, parseJwt } from '@svc-trust/crypto';
import { disclose } from '@svc-trust/wallet';
import supertest from 'supertest';

export const VERIFICATIONS = '/management/api/verifications';
export const OFFERS = '/management/api/credentials';
export const PERSON = { given_name: 'Sample', family_name: 'Holder', birth_date: '1990-04-12' };

/** Asserts an ApiErrorDto with all three keys, and that its detail names the cause. */
export function expectRefusal({ status, body, request }, expectedStatus, error, detail = /./) {
  const isOAuth = /\/(oid4vci|oauth)\//.test(request?.url);
  expect({ status, ...body }).toEqual({
    status: expectedStatus,
    error,
    error_description: isOAuth ? expect.stringMatching(/^[ !#-[\]-~]+$/) : body.detail,
    detail: typeof detail === 'string' ? expect.stringContaining(detail) : expect.stringMatching(detail),
  });
}

export const credentialQuery = (changes = {}) => ({
  id: 'id',
  format: 'dc+sd-jwt',
  meta: { vct_values: ['test-v1', 'demo-id-v1'] },
  claims: [{ path: ['given_name'] }],
  ...changes,
});

export const dcql = (changes) => ({ credentials: [credentialQuery(changes)] });

export const encryptFor = ({ client_metadata: metadata }, fields, enc = 'A128GCM') =>
  encryptJson(fields, { jwk: metadata.jwks.keys[0], enc });

/** Creates a verification and fetches its request object, as a business system and a wallet do. */
export async function startVerification({ management, wallet }, body) {
  const created = await management.api.post(VERIFICATIONS).send(body);
  expect([created.status, created.body.detail]).toEqual([200, undefined]);
  const { id } = created.body;
  const answer = await fetch(`${wallet.url}/oid4vp/api/request-object/${id}`);
  const text = await answer.text();
  const jwt = text.startsWith('{') ? undefined : parseJwt(text, 'the request object');
  const request = jwt?.payload ?? JSON.parse(text);
  const submit = (fields, url = wallet.url) => {
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    const form = new URLSearchParams(
      given.map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
    );
    return supertest(url)
      .post(`/oid4vp/api/request-object/${id}/response-data`)
      .type('form')
      .send(form.toString());
  };
  /** Sends a vp_token as the request's response mode wants it. */
  const answerWith = async (vp_token) => {
    const fields = { vp_token, state: request.state };
    const sent = await submit(
      request.response_mode.endsWith('.jwt') ? { response: await encryptFor(request, fields) } : fields,
    );
    return { answer: sent, result: await read() };
  };
  const read = async (query = '') => (await management.api.get(`${VERIFICATIONS}/${id}${query}`)).body;
  return {
    id,
    created: created.body,
    request,
    jwt,
    mediaType: answer.headers.get('content-type'),
    submit,
    answerWith,
    read,
  };
}

export async function createStatusList(issuer, bits = 2, maxLength = 1000) {
  const answer = await issuer.api
    .post('/management/api/status-list')
    .send({ type: 'TOKEN_STATUS_LIST', maxLength, config: { bits } });
  expect(answer).toMatchObject({ status: 200 });
  return answer.body;
}

export const offerBody = (changes) => ({
  metadata_credential_supported_id: ['demo-id'],
  credential_subject_data: PERSON,
  ...changes,
});

export async function createOffer(issuer, changes) {
  const answer = await issuer.api.post(OFFERS).send(offerBody(changes));
  expect(answer).toMatchObject({ status: 200 });
  const { management_id: id, offer_deeplink: deeplink, tx_code: txCode } = answer.body;
  const inline = JSON.parse(new URL(deeplink).searchParams.get('credential_offer'));
  return {
    id,
    deeplink,
    txCode,
    code: inline && Object.values(inline.grants)[0]['pre-authorized_code'],
    phase: async () => (await issuer.api.get(`${OFFERS}/${id}/status`)).body.phase,
    patch: (status, replica = issuer) =>
      replica.api.patch(`${OFFERS}/${id}/status?credentialStatus=${status}`),
  };
}

/** The published value of each index, read without our decoder. */
export async function publishedStatuses(url, indexes) {
  const { getListFromStatusListJWT } = await import('@owf/token-status-list');
  const list = getListFromStatusListJWT(await (await fetch(url)).text());
  return indexes.map((index) => list.getStatus(index));
}

/** Asserts what the wallet and the business system learn of one presentation. A code of null is a success. */
export function expectVerdict({ answer, result }, code, cause) {
  if (code === null) {
    const isOfSvc = result.verification_deeplink.startsWith('svc-verify:');
    return expect([answer.text, result.state]).toEqual([isOfSvc ? '' : '{}', 'SUCCESS']);
  }
  expectRefusal(answer, 400, code, cause);
  expect(result).toMatchObject({
    state: 'FAILED',
    wallet_response: {
      error_code: code,
      error_description: answer.body.detail,
      credential_subject_data: null,
    },
  });
}

/** Presents a held credential to a verifier that accepts its issuer. Returns the error code, which is null for a success. */
export async function verdictOn(verifier, held) {
  const { request, submit, read } = await startVerification(verifier, {
    accepted_issuer_dids: [held.credential.claims.iss],
    dcql_query: dcql(),
  });
  await submit({ vp_token: { id: [await disclose(held, [['given_name']], request)] } });
  const { state, wallet_response: response } = await read();
  return state === 'PENDING' ? state : response.error_code;
}
