import { expect, test } from '@jest/globals';
import { decryptJson, encryptJson, generateDecryptionKey, publishEncryptionKey } from '@svc-trust/crypto';
import { useMockServer } from '@svc-trust/testing';
import { decodeJwt, decodeProtectedHeader } from 'jose';
import { IssuanceSession } from './issuance-session';

const server = useMockServer();

test('an issuer that gives DPoP nonces only at its nonce endpoint, and offers compression, gets both', async () => {
  const key = generateDecryptionKey();
  const json = { 'content-type': 'application/json' };
  server.routes
    .set('/nonce', (_, res) =>
      res.writeHead(200, { ...json, 'dpop-nonce': `n${server.requestsTo('/nonce').length}` }).end('{}'),
    )
    .set('/token', (_, res) => res.writeHead(200, json).end('{"access_token":"t"}'))
    .set('/credential', async ({ body }, res) =>
      res.end(await encryptJson({ done: true }, decryptJson(body, key).credential_response_encryption)),
    );
  const session = await IssuanceSession.start({
    code: 'c',
    server: { token_endpoint: `${server.url}/token`, dpop_signing_alg_values_supported: ['ES256'] },
    metadata: {
      nonce_endpoint: `${server.url}/nonce`,
      credential_request_encryption: {
        encryption_required: true,
        jwks: { keys: [publishEncryptionKey(key)] },
        enc_values_supported: ['A256GCM'],
        zip_values_supported: ['DEF'],
      },
    },
  });
  expect(await session.request(`${server.url}/credential`, {})).toEqual({ done: true });
  const proven = server.requests.filter(({ headers }) => headers.dpop);
  expect(proven.map(({ headers }) => decodeJwt(headers.dpop).nonce)).toEqual(['n1', 'n2']);
  expect(decodeProtectedHeader(proven[1].body).zip).toBe('DEF');
});
