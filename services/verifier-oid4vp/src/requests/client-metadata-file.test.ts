import { expect, test } from '@jest/globals';
import { parse } from '@svc-trust/settings';
import { scratchFile } from '@svc-trust/testing';
import { ClientMetadata } from './client-metadata';
import { clientMetadataFile, DID_PLACEHOLDERS } from './client-metadata-file';

const DID = 'did:webvh:a:h.example';

function read(content, environment = {}) {
  const { file, warnings } = parse.jsonFile(clientMetadataFile, DID_PLACEHOLDERS)(
    `file:${scratchFile(content)}`,
    environment,
  );
  const metadata = new ClientMetadata(file, DID);
  const inline = (profile) =>
    JSON.parse(JSON.stringify(metadata.inlineFor({ request: { profile, verifierDid: DID } })));
  return { warnings, svc: inline('svc'), strict: inline('oid4vp-1.0') };
}
const lists = (...names) => ({ 'sd-jwt_alg_values': names, 'kb-jwt_alg_values': names });

test('a file for the drafts is shown as it is under svc, and converted for oid4vp-1.0', () => {
  const file = {
    'client_name#fr': 'Guichet',
    logo_uri: 'h.example/logo.png',
    vp_formats: { jwt_vp: { alg: ['ES256'] } },
  };
  expect(read({ ...file, client_id: '${VERIFIER_DID}', jwks: null })).toEqual({
    warnings: [],
    svc: { ...file, client_id: DID, version: '1.0' },
    strict: { vp_formats_supported: { 'dc+sd-jwt': lists('ES256') } },
  });
});

test('a placeholder is filled, or stops the start', () => {
  const file = { client_name: '${stage} shop' };
  expect(read(file, { APPLICATION_TEMPLATEREPLACEMENT_STAGE: 'Test' }).svc.client_name).toBe('Test shop');
  expect(() => read(file)).toThrow('the placeholder ${stage}');
});

test('wallets are shown only the formats and algorithms that are verified', () => {
  const { svc, strict, warnings } = read({
    vp_formats_supported: { 'dc+sd-jwt': lists('ES256', 'HS256', 'Ed25519'), ldp_vc: {} },
  });
  for (const shown of [svc, strict])
    expect(shown.vp_formats_supported).toEqual({ 'dc+sd-jwt': lists('ES256', 'Ed25519') });
  expect(warnings.join()).toMatch(
    /sd-jwt_alg_values: \["HS256"\].*kb-jwt_alg_values: \["HS256"\].*ldp_vc: this format/,
  );
});

test.each([
  ['it lacks ES256, which is accepted anyway', { vp_formats: { jwt_vp: { alg: ['EdDSA'] } } }],
  [
    '["A128CBC-HS256"] is not supported',
    { encrypted_response_enc_values_supported: ['A128CBC-HS256', 'A256GCM'] },
  ],
  ['"RSA-OAEP" is not supported', { authorization_encrypted_response_alg: 'RSA-OAEP' }],
  ['jwks: no answer is decrypted with these keys', { jwks: { keys: [{ kty: 'EC' }] } }],
  ['is no language tag', { 'client_name#de_CH': 'Laden' }],
])('warns: %s', (warning, file) => {
  const { warnings, svc } = read(file);
  expect(warnings).toEqual([expect.stringContaining(warning)]);
  expect(JSON.stringify(svc)).not.toMatch(/CBC|RSA/);
});
