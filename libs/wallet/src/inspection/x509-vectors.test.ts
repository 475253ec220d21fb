import { expect, test } from '@jest/globals';
import {
  findPath,
  isSelfSigned,
  parseJwt,
  readBase64Certificate,
  readX5c,
  validatePath,
} from '@svc-trust/crypto';
import { describeVectors } from '@svc-trust/testing';
import { checkMaySign } from '@svc-trust/trust';
import { checkTokenUnderCertificates } from './check-certificates';
import { inspectToken } from './inspect-token';

const read = (der) => readBase64Certificate(der, 'it');

function expectDescribed(
  certificate,
  { subject, ca, notBefore, notAfter, ski, aki, x509Hash, extendedKeyUsage = [] },
) {
  expect(certificate).toMatchObject({
    subject,
    isCa: ca,
    notBefore: new Date(notBefore),
    notAfter: new Date(notAfter),
    keyId: ski,
    authorityKeyId: aki,
    hash: x509Hash,
    extendedKeyUsage,
  });
}

describeVectors('x509', ({ json }) => {
  test.each(json('iaca-roots.json'))(
    'the root $expected.subject is read, and can be an anchor',
    async ({ der, expected }) => {
      const root = read(der);
      expectDescribed(root, expected);
      expect(isSelfSigned(root)).toBe(expected.selfSignatureValid);
      await validatePath([root], root.notBefore);
    },
  );

  test.each(json('paths.json'))(
    'the path $name is $expected.path',
    async ({ name, chain, trustAnchors, verifyAt, expected }) => {
      expectDescribed(read(chain[0]), expected.leaf);
      const path = trustAnchors.map((anchor) => findPath(chain.map(read), read(anchor))).find(Boolean);
      const isValid = await (path ? validatePath(path, new Date(verifyAt)) : Promise.reject()).then(
        () => true,
        () => false,
      );
      expect(isValid).toBe(expected.path === 'valid');
      if (name === 'eu-reader-certificate')
        expect(() => checkMaySign(path)).toThrow('is for reader authentication');
    },
  );

  test.each(json('index.json').cases.filter(({ verifyAt }) => verifyAt))(
    '$file holds under its anchor, and under no other',
    async ({ file, verifyAt, expected }) => {
      const { requestObject, token = requestObject, trustAnchors } = json(file);
      const problemsUnder = async (anchors) => {
        const inspection = inspectToken(token, new Date(verifyAt));
        await checkTokenUnderCertificates(token, inspection, {
          trustedCertificates: anchors.map(read),
          at: new Date(verifyAt),
        });
        return inspection.problems;
      };
      expect(await problemsUnder(trustAnchors)).toEqual([]);
      expect(await problemsUnder([json('iaca-roots.json')[0].der])).toEqual([
        expect.stringContaining('leads to no trusted certificate'),
      ]);
      const { header, payload } = parseJwt(token.split('~')[0], 'it');
      const [leaf] = readX5c(header.x5c);
      expect(expected).toMatchObject(
        requestObject
          ? { clientId: `x509_hash:${leaf.hash}`, expectedOrigins: payload.expected_origins }
          : { vct: payload.vct, aki: leaf.authorityKeyId },
      );
    },
  );
});
