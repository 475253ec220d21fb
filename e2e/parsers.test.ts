// Whatever is damaged, a parser answers with a value or with a refusal that it means.
import { expect, test } from '@jest/globals';
import * as credentials from '@svc-trust/credentials';
import * as crypto from '@svc-trust/crypto';
import * as did from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import {
  bind,
  cbor,
  deviceResponse,
  documentOf,
  ForeignCertificate,
  ForeignIssuer,
  foreignMdoc,
  identifierListCwt,
  isoAnswer,
  Mutator,
  nowSec,
  stateOf,
  statusListCwt,
  transcriptOf,
  WRITE_LIST,
} from '@svc-trust/testing';
import { readTrustedList, readTrustStatement, signTrustStatement } from '@svc-trust/trust';
import { isoTime, validate } from '@svc-trust/validation';
import { inspectMdoc, inspectToken } from '@svc-trust/wallet';

const [SEED, RUNS] = [Number(process.env.FUZZ_SEED ?? 1), 20 * Number(process.env.FUZZ_RUNS ?? 20)];
// It stands still, so that the sound inputs do not grow old while others are being damaged.
const startedAt = new Date();
const clock = { now: () => startedAt, clockSkewSec: 3600 };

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

const root = await ForeignCertificate.root({ pathLength: 0 });
const signer = await root.issue({ eku: '1.0.18013.5.1.2', crlUrl: 'ldap:///crl', dnsName: 'issuer.example' });
const listSigner = await ForeignCertificate.root({ alg: 'RS256' });
const certificateOf = ({ der }) => crypto.readCertificate(der, 'it');
const transcript = transcriptOf('dcapi');
const status = {
  status_list: { idx: 1, uri: 'u', certificate: root.der },
  identifier_list: { id: Buffer.of(1), uri: 'u' },
};
const mdoc = foreignMdoc(signer, {
  mso: { status },
  keyInfo: { keyAuthorizations: { dataElements: { own: ['a'] } } },
});
const response = Buffer.from(
  deviceResponse(documentOf(mdoc, transcript, { ownElements: { own: { a: 1 } } })),
  'base64url',
);
const encryptionInfo = credentials.encodeEncryptionInfo(Buffer.alloc(16), decryptionKey);
const sealed = Buffer.from((await isoAnswer({ encryptionInfo }, 'o', [mdoc])).response, 'base64url');

/** It skips the issuer's signature, so that the damage reaches what a trusted issuer could sign. */
function readMdoc(bytes) {
  const presented = credentials.mdoc.read(bytes.toString('base64url'), ['ES256']);
  presented.checkContent();
  presented.checkValidity(clock);
  presented.statusReferences();
  presented.checkDevice({
    required: true,
    algorithms: ['ES256'],
    readerKey: decryptionKey,
    sessionTranscript: () => cbor(transcript),
  });
}

/** It reports what the others throw. */
async function inspectOrRefuse(bytes) {
  const [{ problems }] = await inspectMdoc(bytes.toString('base64url'), { at: new Date() });
  if (bytes !== response && problems.length > 0) throw new FormatError('it has problems');
}

function trustedListIn(format) {
  const bytes = WRITE_LIST[format]([root, signer], format === 'vical' ? root : listSigner);
  const read = (list) =>
    readTrustedList(Buffer.from(list), format, [listSigner, root].map(certificateOf), new Date());
  return [`a trusted list in ${format}`, format === 'vical' ? bytes : bytes.toString(), read];
}

test.each([
  ['an mdoc', response, readMdoc],
  ['an mdoc, for inspect', response, inspectOrRefuse],
  [
    'an org-iso-mdoc response',
    sealed,
    (bytes) =>
      credentials.decryptIsoResponse(
        bytes.toString('base64url'),
        decryptionKey,
        credentials.isoTranscript(encryptionInfo, 'o'),
      ),
  ],
  [
    'a status list CWT',
    statusListCwt('u', signer, 1),
    (bytes) => credentials.readStatusListCwt(bytes, 'u').list().get(1),
  ],
  [
    'an identifier list',
    identifierListCwt('u', signer, [Buffer.of(1)]),
    (bytes) => credentials.readIdentifierList(bytes, 'u'),
  ],
  ['a certificate', signer.der, (der) => certificateOf({ der })],
  ['a root', root.der, (der) => certificateOf({ der })],
  ['a CRL', await root.crl([signer]), (bytes) => crypto.readCrl(bytes, certificateOf(root))],
  ...Object.keys(WRITE_LIST).map(trustedListIn),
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
])('%s', async (_name, sound, read) => {
  await read(sound);
  const mutator = new Mutator(SEED);
  let refused = 0;
  for (let run = 0; run < RUNS; run++) {
    const damaged = typeof sound === 'string' ? mutator.text(sound) : mutator.value(sound);
    try {
      await read(damaged);
    } catch (error) {
      if (!(error instanceof FormatError || error instanceof credentials.Refusal))
        throw new Error(
          `${(Buffer.isBuffer(damaged) ? damaged.toString('base64') : JSON.stringify(damaged)).slice(0, 2000)}\n${error.stack}`,
          { cause: error },
        );
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(0);
});
