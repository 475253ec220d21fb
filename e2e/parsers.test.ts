// Whatever is damaged, a parser answers with a value or with a refusal that it means.
import { expect, test } from '@jest/globals';
import * as credentials from '@svc-trust/credentials';
import * as crypto from '@svc-trust/crypto';
import * as did from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import { bind, ForeignIssuer, Mutator, nowSec, stateOf } from '@svc-trust/testing';
import { readTrustStatement, signTrustStatement } from '@svc-trust/trust';
import { isoTime, validate } from '@svc-trust/validation';
import { inspectToken } from '@svc-trust/wallet';

const [SEED, RUNS] = [Number(process.env.FUZZ_SEED ?? 1), 20 * Number(process.env.FUZZ_RUNS ?? 40)];
const clock = { now: () => new Date(), clockSkewSec: 60 };

const server = { url: 'https://registry.example', routes: new Map() };
const [issuer, webvhIssuer] = [await ForeignIssuer.on(server), await ForeignIssuer.on(server, did.WEBVH)];
await Promise.all([issuer.updateDid(), webvhIssuer.updateDid()]);
const logOf = ({ path }) => server.routes.get(`${path}/did.jsonl`);
const presentation = await bind(
  await issuer.issue({ claims: { name: 'Sample', places: [{ name: 'Bern' }] } }),
  { client_id: 'a', nonce: 'n' },
);
const listToken = await credentials.signStatusListToken(
  issuer.list,
  { sub: 'u', iat: nowSec(), exp: nowSec() + 99, ttl: 1 },
  issuer.signerFor(),
);
const statement = (format) =>
  signTrustStatement(
    {
      format,
      type: 'TrustStatementIssuanceV1',
      subject: issuer.did,
      claims: { canIssue: 'a' },
      issuedAt: new Date(),
      validUntil: new Date(),
      status: { uri: 'u', idx: 1 },
    },
    issuer.signerFor(),
  );
const [decryptionKey, privateKey] = [crypto.generateDecryptionKey(), crypto.generatePrivateKey('ES256')];
const { publicKey } = issuer.keys.assert;

function readPresentation(token) {
  const credential = credentials.readCredential(token, { algorithms: ['ES256'] });
  credentials.checkValidity(credential.claims, 'it', clock);
  credentials.checkKeyBinding(
    credential.sdJwt,
    { required: true, audience: 'a', nonce: 'n', algorithms: ['ES256'] },
    clock,
  );
}

function readList(token) {
  const read = credentials.readStatusListToken(token, 'u');
  return [read.isSignedBy(publicKey), read.list().get(1)];
}

const readStatement = (item) => readTrustStatement(item).isSignedBy(publicKey);
const readDocument = (json) =>
  new did.DidDocument(issuer.did, Object(json)).key('#assert', ['assertionMethod']);
const proof = JSON.parse(logOf(webvhIssuer).split('\n')[0]).proof;

test.each([
  ['a presentation', presentation, readPresentation],
  ['a presentation, for inspect', presentation, inspectToken],
  ['a status list token', listToken, readList],
  ['a status list token, for inspect', listToken, inspectToken],
  ['a trust statement', await statement('vc+sd-jwt'), readStatement],
  ['a W3C trust statement', await statement('ldp_vc'), readStatement],
  [
    'a JWE',
    await crypto.encryptJson({ a: 1 }, { jwk: decryptionKey, enc: 'A128GCM', zip: 'DEF' }),
    (jwe) => crypto.decryptJson(jwe, decryptionKey),
  ],
  ['a did:tdw log', logOf(issuer), stateOf],
  ['a did:webvh log', logOf(webvhIssuer), stateOf],
  ['a witness file', JSON.stringify([{ versionId: '1-a', proof }]), did.parseWitnessFile],
  ['a DID document', stateOf(logOf(issuer)).document, readDocument],
  ['a DID', issuer.did, (text) => did.didFileUrl(text, 'did.jsonl')],
  [
    'a multikey',
    crypto.encodeEd25519Multikey(issuer.updateKey.publicKey),
    (text) => crypto.decodeMultikey(text, 'it'),
  ],
  ['a PEM key', privateKey.export({ type: 'sec1', format: 'pem' }), crypto.parsePrivateKey],
  [
    'a JWK',
    JSON.stringify(privateKey.export({ format: 'jwk' })),
    (text) => [crypto.parsePublicKey(text), crypto.parsePrivateKey(text)],
  ],
  [
    'a JSONPath',
    "$.places[0]['name']..a[*]",
    (path) => credentials.selectByJsonPath({ places: [{ name: {} }] }, path),
  ],
  ['a pattern', '^(a|b){1,3}\\d[x-z]$', credentials.compilePattern],
  ['a time', '2030-01-31T12:00:00.5+01:00', (text) => validate(isoTime, text, 'it')],
  ['a base URL', 'https://issuer.example:8443/path/', parse.baseUrl],
  ['a host', 'registry.example:8443', parse.host],
])('%s', (_name, sound, read) => {
  read(sound);
  const mutator = new Mutator(SEED);
  let refused = 0;
  for (let run = 0; run < RUNS; run++) {
    const damaged = typeof sound === 'string' ? mutator.text(sound) : mutator.value(sound);
    try {
      read(damaged);
    } catch (error) {
      if (!(error instanceof FormatError || error instanceof credentials.Refusal))
        throw new Error(`${JSON.stringify(damaged).slice(0, 2000)}\n${error.stack}`, { cause: error });
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(0);
});
