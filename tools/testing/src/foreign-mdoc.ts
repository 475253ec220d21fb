// An issuer and a wallet of mdocs that make whatever a test asks for, sound or not. They share no code with the product.
import { constants, createPublicKey, hash, randomBytes, sign } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { generatePrivateKey } from '@svc-trust/crypto';
import { decode, encode, Tagged } from 'cborg';
import * as hpke from 'hpke';
import { nowSec } from './eventually';
import { inDays } from './foreign-authority';
import { bind, digestOf, disclosureOf, newSigner } from './foreign-issuer';
import { dcql, startVerification } from './requests';

export const [MDL, MDL_NAMESPACE] = ['org.iso.18013.5.1.mDL', 'org.iso.18013.5.1'];
const COSE_ALGORITHMS = { ES256: -7, ES384: -35, ES512: -36, EdDSA: -8 };

export const cbor = (value) => Buffer.from(encode(value));
export const tagged = (tag, value) => new Tagged(tag, value);
export const embedded = (value) => tagged(24, cbor(value));
export const cborTimeOf = (time) => tagged(0, time.toISOString().replace(/\.\d+/, ''));
const defined = (object) =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));

function signBytes(data, key, alg) {
  const padding = alg.startsWith('PS') && { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 };
  return sign(alg === 'EdDSA' ? null : `sha${alg.slice(2)}`, data, {
    key,
    dsaEncoding: 'ieee-p1363',
    ...padding,
  });
}

export function signJws(header, payload, { key, alg }) {
  const signed = [{ alg, ...header }, payload]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${signBytes(Buffer.from(signed), key, alg).toString('base64url')}`;
}

export function coseSign1(payload, { key, alg = 'ES256', chain }, { type, detached } = {}) {
  const header = cbor(new Map([[1, COSE_ALGORITHMS[alg]], ...(type ? [[16, type]] : [])]));
  const signature = signBytes(cbor(['Signature1', header, Buffer.alloc(0), payload]), key, alg);
  const unprotected = new Map(chain ? [[33, chain.length === 1 ? chain[0] : chain]] : []);
  return [header, unprotected, detached ? null : payload, signature];
}

export function coseKeyOf({ x, y }) {
  return new Map([
    [1, 2],
    [-1, 1],
    [-2, Buffer.from(x, 'base64url')],
    [-3, Buffer.from(y, 'base64url')],
  ]);
}

export const mdocQuery = (changes) => ({
  credentials: [
    {
      id: 'id',
      format: 'mso_mdoc',
      meta: { doctype_value: MDL },
      claims: [{ path: [MDL_NAMESPACE, 'given_name'] }],
      ...changes,
    },
  ],
});

/** `mso`, `validity` and `keyInfo` replace parts of a sound mdoc. */
export function foreignMdoc(signer, options = {}) {
  const {
    elements = { given_name: 'Sample', age_over_18: true },
    docType = MDL,
    namespace = MDL_NAMESPACE,
  } = options;
  const { device = generatePrivateKey('ES256'), digest = 'SHA-256' } = options;
  const items = Object.entries(elements).map(([elementIdentifier, elementValue], digestID) =>
    embedded({ digestID, random: randomBytes(16), elementIdentifier, elementValue }),
  );
  const times = { signed: inDays(-1), validFrom: inDays(-1), validUntil: inDays(1), ...options.validity };
  const mso = defined({
    version: '1.0',
    digestAlgorithm: digest,
    valueDigests: {
      [namespace]: new Map(
        items.map((item, id) => [id, hash(digest.replace('-', ''), cbor(item), 'buffer')]),
      ),
    },
    deviceKeyInfo: {
      deviceKey: coseKeyOf(createPublicKey(device).export({ format: 'jwk' })),
      ...options.keyInfo,
    },
    docType,
    validityInfo: Object.fromEntries(Object.entries(times).map(([name, time]) => [name, cborTimeOf(time)])),
    ...options.mso,
  });
  return {
    docType,
    device,
    issuerSigned: { nameSpaces: { [namespace]: items }, issuerAuth: coseSign1(cbor(embedded(mso)), signer) },
  };
}

export const transcriptOf = (name, ...info) => [null, null, [name, hash('sha256', cbor(info), 'buffer')]];

/** For the redirect flow, or for the browser if an origin is given. */
export function transcriptFor(request, origin) {
  const [jwk] = request.client_metadata?.jwks?.keys ?? [];
  const thumbprint = jwk
    ? hash('sha256', JSON.stringify({ crv: jwk.crv, kty: jwk.kty, x: jwk.x, y: jwk.y }), 'buffer')
    : null;
  return origin
    ? transcriptOf('OpenID4VPDCAPIHandover', origin, request.nonce, thumbprint)
    : transcriptOf('OpenID4VPHandover', request.client_id, request.nonce, thumbprint, request.response_uri);
}

/** `prove` makes the deviceAuth from the bytes that it must cover. */
export function documentOf({ docType, issuerSigned, device }, transcript, { ownElements = {}, prove } = {}) {
  const nameSpaces = embedded(ownElements);
  const payload = cbor(embedded(['DeviceAuthentication', transcript, docType, nameSpaces]));
  const deviceAuth = prove?.(payload) ?? {
    deviceSignature: coseSign1(payload, { key: device }, { detached: true }),
  };
  return { docType, issuerSigned, deviceSigned: { nameSpaces, deviceAuth } };
}

export const deviceResponse = (documents, changes) =>
  cbor({ version: '1.0', documents: [documents].flat(), status: 0, ...changes }).toString('base64url');

/** The `data` of an answer to an org-iso-mdoc request. */
export async function isoAnswer({ encryptionInfo }, origin, mdocs, provenOrigin = origin) {
  const key = decode(Buffer.from(encryptionInfo, 'base64url'), { useMaps: true })[1].get(
    'recipientPublicKey',
  );
  const suite = new hpke.CipherSuite(
    hpke.KEM_DHKEM_P256_HKDF_SHA256,
    hpke.KDF_HKDF_SHA256,
    hpke.AEAD_AES_128_GCM,
  );
  const recipient = await suite.DeserializePublicKey(Buffer.concat([Buffer.of(4), key.get(-2), key.get(-3)]));
  const documents = mdocs.map((mdoc) =>
    documentOf(mdoc, transcriptOf('dcapi', encryptionInfo, provenOrigin)),
  );
  const info = cbor(transcriptOf('dcapi', encryptionInfo, origin));
  const sealed = await suite.Seal(recipient, Buffer.from(deviceResponse(documents), 'base64url'), { info });
  return {
    response: cbor(['dcapi', { enc: sealed.encapsulatedSecret, cipherText: sealed.ciphertext }]).toString(
      'base64url',
    ),
  };
}

function cwtList(uri, signer, type, [label, list], more = []) {
  const claims = new Map([[2, uri], [6, nowSec()], [label, list], ...more]);
  return cbor(tagged(18, coseSign1(cbor(claims), signer, { type: `application/${type}+cwt` })));
}

/** Of eight entries, with one bit each. */
export const statusListCwt = (uri, signer, byte, more) =>
  cwtList(uri, signer, 'statuslist', [65533, { bits: 1, lst: deflateSync(Buffer.of(byte)) }], more);

export const identifierListCwt = (uri, signer, ids) =>
  cwtList(uri, signer, 'identifierlist', [65530, { identifiers: new Map(ids.map((id) => [id, {}])) }]);

/** An SD-JWT whose issuer is named by x5c, for `bind`. */
export function certifiedSdJwt(
  signer,
  { header, payload, claims = { given_name: 'Sample' }, holder = newSigner() } = {},
) {
  const disclosures = Object.entries(claims).map(([name, value]) => disclosureOf(name, value));
  const sound = {
    iss: 'https://issuer.example',
    vct: 'test-v1',
    iat: nowSec(),
    cnf: { jwk: holder.publicKey.export({ format: 'jwk' }) },
    _sd: disclosures.map(digestOf),
  };
  return {
    jwt: signJws({ typ: 'dc+sd-jwt', x5c: signer.x5c, ...header }, { ...sound, ...payload }, signer),
    disclosures,
    holder,
  };
}

/** Asks under haip for what the credential is, and presents it. It is a `foreignMdoc` or a `certifiedSdJwt`. */
export async function presentUnderHaip(verifier, credential, body) {
  const query = credential.jwt ? dcql() : mdocQuery();
  const { request, answerWith } = await startVerification(verifier, {
    profile: 'haip',
    dcql_query: query,
    ...body,
  });
  const token = credential.jwt
    ? await bind(credential, request)
    : deviceResponse(documentOf(credential, transcriptFor(request)));
  return answerWith({ id: [token] });
}
