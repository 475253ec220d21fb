import { beforeAll, expect, test } from '@jest/globals';
import { createOffer, createStatusList, dcql, OFFERS, PERSON, VERIFICATIONS } from '@svc-trust/testing';
import supertest from 'supertest';

export const DEFINITION = {
  id: 'person',
  input_descriptors: [
    {
      id: 'id',
      format: { 'vc+sd-jwt': { 'sd-jwt_alg_values': ['ES256'], 'kb-jwt_alg_values': ['ES256'] } },
      constraints: {
        limit_disclosure: 'required',
        fields: [
          { path: ['$.vct'], filter: { type: 'string', const: 'demo-id-v1' } },
          { path: ['$.given_name'] },
        ],
      },
    },
  ],
};

const SIGNED = { profile: 'svc', jwt_secured_authorization_request: true };
const STRICT = { profile: 'oid4vp-1.0', dcql_query: dcql() };

/** What the demo's types let a wallet do. `current` gives the running `stack` of stack.json, and the `wallet`. */
export function testFromOfferToRevocation(current) {
  let issuer, verifier, list;
  beforeAll(async () => {
    const { urls } = current().stack;
    [issuer, verifier] = [{ api: supertest(urls.issuer) }, supertest(urls.verifierManagement)];
    list = (await createStatusList(issuer)).statusRegistryUrl;
  });

  async function collect(changes, options) {
    const offer = await createOffer(issuer, { status_lists: [list], ...changes });
    const held = await current().wallet.collect(offer.deeplink, { txCode: offer.txCode, ...options });
    return { ...offer, held, record: (await issuer.api.get(`${OFFERS}/${offer.id}`)).body };
  }

  async function present(body) {
    const { stack, wallet } = current();
    const anchor = { did: stack.trustAnchorDid, trust_registry_uri: stack.publicUrl ?? stack.urls.trustList };
    const trust = body.accepted_issuer_dids ? {} : { trust_anchors: [anchor] };
    const { body: created } = await verifier
      .post(VERIFICATIONS)
      .send({ ...trust, ...body })
      .expect(200);
    const answer = await wallet.present(created.verification_deeplink);
    const read = async (query = '') => (await verifier.get(`${VERIFICATIONS}/${created.id}${query}`)).body;
    return { answer, read, result: await read() };
  }

  function expectGivenNameAlone({ state, wallet_response: response }) {
    expect([state, response.credential_subject_data.id]).toMatchObject([
      'SUCCESS',
      [{ iss: current().stack.issuerDid, given_name: 'Sample' }],
    ]);
    expect(response.credential_subject_data.id[0]).not.toHaveProperty('family_name');
  }

  test.each([
    ['by value', {}, 1],
    ['by reference, with a tx_code', { offer_by_reference: true, tx_code: {} }, 1],
    ['a batch', { credential_valid_until: '2099-05-06T07:08:09Z' }, 10],
  ])('collects %s, and sends its notification', async (_, changes, count) => {
    const { held, record } = await collect(changes, { count });
    expect(held).toMatchObject(
      Array(count).fill({ ...PERSON, vct: 'demo-id-v1', cnf: { jwk: { crv: 'P-256' } } }),
    );
    expect(record).toMatchObject({
      status: 'ISSUED',
      issued: { count },
      notification: { event: 'credential_accepted' },
    });
  });

  test.each([
    ['svc, DCQL', { ...SIGNED, dcql_query: dcql() }],
    ['svc, DCQL, encrypted', { ...SIGNED, dcql_query: dcql(), response_mode: 'direct_post.jwt' }],
    ['svc, Presentation Exchange', { ...SIGNED, presentation_definition: DEFINITION }],
    ['oid4vp-1.0', STRICT],
    ['oid4vp-1.0, encrypted', { ...STRICT, response_mode: 'direct_post.jwt' }],
  ])('presents under %s', async (_, body) => {
    await collect();
    const { answer, result } = await present(body);
    expect([answer.status, result.warnings]).toEqual([200, undefined]);
    expectGivenNameAlone(result);
  });

  test('presents on the same device, and the response_code releases the claims', async () => {
    await collect();
    const { answer, result, read } = await present({ ...STRICT, redirect_uri: 'https://shop.example/done' });
    expect(result.wallet_response.credential_subject_data).toBeNull();
    expectGivenNameAlone(await read(new URL(answer.redirectUri).search));
  });

  test('is refused after a revocation', async () => {
    const { patch } = await collect();
    expectGivenNameAlone((await present(STRICT)).result);
    await patch('REVOKED').expect(200);
    expect(await present(STRICT)).toMatchObject({
      answer: { status: 400, body: { error: 'credential_revoked' } },
      result: { state: 'FAILED', wallet_response: { error_code: 'credential_revoked' } },
    });
  });

  return { collect, present };
}
