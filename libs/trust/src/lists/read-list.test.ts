import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { readBase64Certificate, readCertificate, readSignedXml } from '@svc-trust/crypto';
import {
  describeVectors,
  ForeignCertificate,
  inDays,
  SAVED_FORMS,
  serviceType,
  WRITE_LIST,
} from '@svc-trust/testing';
import { anchorsOf } from './list-anchors';
import { MAX_TRUSTED_LIST_BYTES, readTrustedList } from './read-list';

describeVectors('trusted-lists', ({ json, path, text }) => {
  const FORMATS = { jws: 'etsi-119-602', xml: 'etsi-119-612', cbor: 'vical' };
  const { cases } = json('index.json');
  const vector = (name) => cases.find(({ file }) => file === name);
  const pinnedFor = ({ signer, trustAnchors = [signer] }) =>
    trustAnchors.map((der) => readBase64Certificate(der, 'it'));
  const read = ({ file, verifyAt, ...pins }) =>
    readTrustedList(
      readFileSync(path(file)),
      FORMATS[file.split('.')[1]],
      pinnedFor(pins),
      new Date(verifyAt),
    );

  test.each(cases.filter(({ expected }) => expected.result === 'valid'))(
    '$file is read, until its next update',
    async (entry) => {
      const { nextUpdate, sequenceNumber, services: listed = [], skis } = entry.expected;
      const { services, ...list } = await read(entry);
      expect(list).toMatchObject({
        nextUpdate: new Date(nextUpdate),
        skipped: [],
        ...(sequenceNumber && { sequence: sequenceNumber }),
      });
      expect(services.flatMap(({ certificates }) => certificates.map(({ keyId }) => keyId))).toEqual(
        skis ?? listed.flatMap(({ ski, certificates = [{ ski }] }) => certificates.map((one) => one.ski)),
      );
      expect(services.slice(0, listed.length)).toMatchObject(
        listed.map(({ type, status }) => ({ type, status: status ?? undefined })),
      );
      await expect(read({ ...entry, verifyAt: nextUpdate })).rejects.toThrow('past its next update');
      await expect(read({ ...entry, trustAnchors: [vector('sunet-test.xml').signer] })).rejects.toThrow(
        'does not hold under the pinned',
      );
    },
  );

  test('a deprecated service is no anchor, and a wallet provider is none unless it is asked for', async () => {
    const anchors = async (file, source) =>
      anchorsOf(await read(vector(file)), source).map(({ certificate }) => certificate.keyId);
    expect(await anchors('age-generated.xml', {})).toEqual([
      vector('age-generated.xml').expected.services[0].ski,
    ]);
    expect(await anchors('eu-wallet-providers.jws', {})).toEqual([]);
    expect(
      await anchors('eu-wallet-providers.jws', { serviceTypes: [serviceType('WalletSolution/Issuance')] }),
    ).toHaveLength(2);
  });

  test('a list that was changed after signing is refused', async () => {
    await expect(read(vector('age-generated-changed.xml'))).rejects.toThrow('changed after signing');
  });

  test('a list whose signature holds is refused if it is incomplete', async () => {
    const [{ publicKey }] = pinnedFor(vector('sunet-test.xml'));
    expect(readSignedXml(text('sunet-test.xml')).contentSignedBy(publicKey)).toHaveLength(1);
    await expect(read(vector('sunet-test.xml'))).rejects.toThrow('no complete list');
  });
});

const [root, stranger, signer] = await Promise.all([
  ForeignCertificate.root(),
  ForeignCertificate.root({ name: 'Stranger' }),
  ForeignCertificate.root({ alg: 'RS256' }),
]);
const read = (bytes, format = 'etsi-119-612') =>
  readTrustedList(Buffer.from(bytes), format, [readCertificate(signer.der, 'it')], new Date());
const subjectsIn = async (...args) =>
  anchorsOf(await read(...args), {}).map(({ certificate }) => certificate.subject);

describe('XML', () => {
  const write = WRITE_LIST['etsi-119-612'];
  const xml = write([root], signer).toString();

  test('what a service was in the past counts for nothing', async () => {
    const withdrawn = {
      certificate: stranger,
      status: 'http://uri.etsi.org/TrstSvc/TrustedList/Svcstatus/withdrawn',
      earlier: stranger,
    };
    expect(await subjectsIn(write([root, withdrawn], signer))).toEqual([root.subject]);
  });

  test('what is put into the signature, which does not cover itself, is not read', async () => {
    const [providers] = /<TrustServiceProviderList>.*<\/TrustServiceProviderList>/s.exec(
      write([stranger], signer).toString(),
    );
    const wrapped = xml.replace(
      '</Signature>',
      `<Object><TrustServiceStatusList xmlns="http://uri.etsi.org/02231/v2#">${providers}</TrustServiceStatusList></Object>$&`,
    );
    expect(await subjectsIn(wrapped)).toEqual([root.subject]);
    await expect(read(xml.replace('</TrustServiceStatusList>', `${providers}$&`))).rejects.toThrow(
      'changed after signing',
    );
  });

  test.each([
    ['has a DTD', `<!DOCTYPE a [<!ENTITY e SYSTEM "never-read">]>${xml}`],
    ['not well-formed', xml.replace('<SchemeInformation>', '$&&e;')],
    ['not well-formed', xml.slice(0, -20)],
    ['nesting limit of 32', `${'<a>'.repeat(33)}${'</a>'.repeat(33)}`],
    ['limit of 50000 XML elements and attributes', `<a>${'<b/>'.repeat(50_000)}</a>`],
    ['limit of 50000 XML elements and attributes', `<a>${'<b c="" d = \'\'/>'.repeat(17_000)}</a>`],
    ['limit of 2000 XML nodes in one place', `<a>${'<b/>'.repeat(2001)}</a>`],
    ['limit of 2000 XML nodes in one place', `${'<!---->'.repeat(2001)}<a/>`],
    ['exactly one XML signature', xml.replace(/<Signature.*<\/Signature>/s, '')],
    ['limit of 4 references', xml.replace(/<Reference.*<\/Reference>/s, (reference) => reference.repeat(5))],
    [
      'weak or unknown',
      xml.replace(
        'http://www.w3.org/2001/04/xmldsig-more#rsa-sha256',
        'http://www.w3.org/2000/09/xmldsig#rsa-sha1',
      ),
    ],
    ['limit of 4 MiB', ' '.repeat(MAX_TRUSTED_LIST_BYTES + 1)],
  ])('is refused: %s', async (cause, text) => {
    await expect(read(text)).rejects.toThrow(cause);
  });

  test.each(['with Windows line ends', 'with a BOM', 'as UTF-16 from PowerShell'])(
    'is read %s',
    async (form) => {
      expect(await subjectsIn(SAVED_FORMS[form](write([root, stranger], signer).toString()))).toHaveLength(2);
    },
  );
});

test.each(Object.keys(SAVED_FORMS))('a pem list is read %s', async (form) => {
  expect(await subjectsIn(SAVED_FORMS[form](root.pem + stranger.pem), 'pem')).toEqual([
    root.subject,
    stranger.subject,
  ]);
});

test('a certificate that cannot be read is reported, and costs the others nothing', async () => {
  const list = await read(
    WRITE_LIST['etsi-119-602']([{ der: Buffer.from('no') }, root], signer),
    'etsi-119-602',
  );
  expect([anchorsOf(list, {}).length, list.skipped]).toEqual([1, [expect.stringContaining('entity 1')]]);
});

test('a pinned certificate that has expired hides no other that holds', async () => {
  const expired = await ForeignCertificate.root({ notAfter: inDays(-1) });
  const own = await expired.issue();
  const readUnder = (...pinned) =>
    readTrustedList(
      Buffer.from(WRITE_LIST['etsi-119-602']([root], own)),
      'etsi-119-602',
      pinned.map(({ der }) => readCertificate(der, 'it')),
      new Date(),
    );
  await expect(readUnder(expired)).rejects.toThrow('expired');
  expect(anchorsOf(await readUnder(expired, own), {})).toHaveLength(1);
});
