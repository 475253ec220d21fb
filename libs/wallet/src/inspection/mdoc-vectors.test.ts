import { createHash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import * as credentials from '@svc-trust/credentials';
import {
  decryptJson,
  importVerificationJwk,
  isCoseSignedBy,
  readBase64Certificate,
  readCose,
} from '@svc-trust/crypto';
import { decodeCbor } from '@svc-trust/encoding';
import { describeVectors, inDays } from '@svc-trust/testing';
import { inspectMdoc } from './inspect-mdoc';

const CODES = {
  'age-proof-expired-signer.json': 'issuer_not_accepted',
  'changed-element.json': 'credential_invalid',
};

/** The vectors give a byte string as its length and hash. */
function withBytes(expected, actual) {
  if (expected?.sha256) {
    const bytes = Buffer.from(actual, 'base64url');
    return { bytes: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') };
  }
  if (typeof actual !== 'object' || actual === null) return actual;
  const entries = Object.entries(actual).map(([name, value]) => [name, withBytes(expected?.[name], value)]);
  return Array.isArray(actual) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

describeVectors('mdoc', ({ json }) => {
  const { cases } = json('index.json');
  const mdocs = cases
    .filter(({ expected }) => expected.docType)
    .map((entry) => ({ ...entry, ...json(entry.file) }));

  async function inspect(
    { deviceResponse, issuerSigned, trustAnchors, sessionTranscriptHex: hex, readerPrivateJwk, verifyAt },
    changes,
  ) {
    const [{ problems, decoded, facts }] = await inspectMdoc(deviceResponse ?? issuerSigned, {
      trustedCertificates: trustAnchors.map((der) => readBase64Certificate(der, 'it')),
      at: new Date(verifyAt),
      sessionTranscript: hex && Buffer.from(hex, 'hex'),
      readerKey: readerPrivateJwk,
      ...changes,
    });
    return { codes: problems.map((problem) => problem.split(':')[0]), problems, decoded, facts };
  }

  test.each(mdocs)('$file gives its result and its claims', async (vector) => {
    const { expected, expectedClaims, file } = vector;
    const { codes, problems, decoded, facts } = await inspect(vector);
    expect(expected.result === 'valid' ? problems : codes[0]).toEqual(CODES[file] ?? []);
    const { docType, iss, ...claims } = decoded.claims;
    expect([docType, typeof iss, withBytes(expectedClaims, claims)]).toEqual([
      expected.docType,
      'string',
      expectedClaims,
    ]);
    expect(withBytes(expected.status, decoded.status)).toEqual(expected.status);
    if (expected.deviceAuth)
      expect(facts.Holder).toBe(`${expected.deviceAuth}, which holds for this transcript`);
  });

  test.each(mdocs.filter(({ expected }) => expected.result === 'valid'))(
    '$file fails when it has run out, under another anchor, and for another transcript',
    async (vector) => {
      const at = new Date(Date.parse(vector.expected.validityInfo.validUntil) + (inDays(1) - Date.now()));
      expect((await inspect(vector, { at })).codes).toContain('jwt_expired');
      const { trustAnchors } = json('changed-element.json');
      expect((await inspect({ ...vector, trustAnchors })).codes).toEqual(['issuer_not_accepted']);
      const { sessionTranscriptHex } = json('transcript-redirect.json');
      expect((await inspect({ ...vector, sessionTranscriptHex })).codes).toEqual(['holder_binding_mismatch']);
    },
  );

  test.each(mdocs.filter(({ expected }) => expected.underTheIsoCountryRule))(
    '$file breaks the ISO profile',
    async (vector) => {
      expect((await inspect(vector, { isoProfile: true })).problems).toEqual([
        expect.stringContaining('breaks the ISO profile'),
      ]);
    },
  );

  test.each([
    'transcript-redirect.json',
    'transcript-dc-api.json',
    'cmwallet-dc-api.json',
    'cmwallet-dc-api-jwt.json',
    'waltid-dc-api.json',
  ])('the handover of %s gives its transcript', (file) => {
    const { handover, encryptionJwk, readerPrivateJwk, sessionTranscriptHex } = json(file);
    const build = handover.origin ? credentials.browserTranscript : credentials.redirectTranscript;
    expect(build({ ...handover, encryptionKey: encryptionJwk ?? readerPrivateJwk }).toString('hex')).toBe(
      sessionTranscriptHex,
    );
  });

  test("Google's sample wallet encrypts with an empty apu and apv", async () => {
    const { jwe, readerPrivateJwk, deviceResponse } = json('cmwallet-dc-api-jwt.json');
    expect(Object.values((await decryptJson(jwe, readerPrivateJwk)).vp_token)).toEqual([deviceResponse]);
  });

  test.each(['org-iso-mdoc-hpke.json', 'org-iso-mdoc-generated.json'])(
    '%s is decrypted, for its origin alone',
    async (file) => {
      const {
        handover,
        encryptedResponse,
        readerPrivateJwk,
        sessionTranscriptHex,
        plaintextHex,
        deviceResponse,
      } = json(file);
      const decrypt = (origin) =>
        credentials.decryptIsoResponse(
          encryptedResponse,
          readerPrivateJwk,
          credentials.isoTranscript(handover.encryptionInfo, origin),
        );
      expect(credentials.isoTranscript(handover.encryptionInfo, handover.origin).toString('hex')).toBe(
        sessionTranscriptHex,
      );
      expect((await decrypt(handover.origin)).toString(plaintextHex ? 'hex' : 'base64url')).toBe(
        plaintextHex ?? deviceResponse,
      );
      await expect(decrypt('https://other.example')).rejects.toThrow('another origin');
    },
  );

  test('the status list as a CWT', () => {
    const { statusListTokenHex, referencedTokenHex, publicKeyJwk } = json('status-list-cwt.json');
    const { sub, iat, exp, ttl, values, referencedIndex } = cases.find(
      ({ file }) => file === 'status-list-cwt.json',
    ).expected;
    const key = importVerificationJwk(publicKeyJwk, 'it');
    const token = credentials.readStatusListCwt(Buffer.from(statusListTokenHex, 'hex'), sub);
    expect([token, token.isSignedBy(key), values.map((_, index) => token.list().get(index))]).toMatchObject([
      { iat, exp, ttl },
      true,
      values,
    ]);
    const referenced = readCose(decodeCbor(Buffer.from(referencedTokenHex, 'hex'), 'it'), 'it');
    expect(isCoseSignedBy(referenced, key, referenced.payload)).toBe(true);
    expect(credentials.readMsoStatus(decodeCbor(referenced.payload, 'it').get(65535))).toEqual([
      { kind: 'cwt', uri: sub, idx: referencedIndex },
    ]);
  });
});
