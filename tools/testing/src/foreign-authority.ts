import { KeyObject, randomBytes, randomUUID, webcrypto } from 'node:crypto';

const DAY_MS = 86_400_000;
const KEY_TYPES = {
  ES256: { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' },
  ES384: { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-384' },
  ES512: { name: 'ECDSA', namedCurve: 'P-521', hash: 'SHA-512' },
  EdDSA: { name: 'Ed25519' },
  RS256: {
    name: 'RSASSA-PKCS1-v1_5',
    hash: 'SHA-256',
    modulusLength: 2048,
    publicExponent: new Uint8Array([1, 0, 1]),
  },
};

export const inDays = (days) => new Date(Date.now() + days * DAY_MS);

export async function x509Library() {
  await import('reflect-metadata');
  return import('@peculiar/x509');
}

/** Someone else's certificate with its key. It certifies whatever a test asks for, sound or not. */
export class ForeignCertificate {
  static root = (options) => ForeignCertificate.#make({ name: 'Root', ca: true, ...options });

  issue(options) {
    return ForeignCertificate.#make({ name: 'Signer', ...options }, this);
  }

  static async #make(options, issuer) {
    const x509 = await x509Library();
    const { name, ca = false, pathLength, alg = 'ES256', country = 'DE', eku, crlUrl, dnsName } = options;
    const { usages = ca ? ['keyCertSign', 'cRLSign'] : ['digitalSignature'], more = () => [] } = options;
    const keyType = { ...KEY_TYPES[alg], ...options.keyType };
    const keys = await webcrypto.subtle.generateKey(keyType, true, ['sign', 'verify']);
    const signing = issuer ?? { keys, keyType };
    const subject = `C=${country}, CN=${name}`;
    const made = await x509.X509CertificateGenerator.create({
      serialNumber: `7${randomBytes(8).toString('hex').slice(1)}`,
      subject,
      issuer: issuer?.subject ?? subject,
      notBefore: options.notBefore ?? inDays(-10),
      notAfter: options.notAfter ?? inDays(300),
      publicKey: keys.publicKey,
      signingKey: signing.keys.privateKey,
      signingAlgorithm: { ...signing.keyType, ...(options.hash && { hash: options.hash }) },
      extensions: [
        new x509.BasicConstraintsExtension(ca, pathLength, true),
        new x509.KeyUsagesExtension(
          usages.reduce((all, usage) => all | x509.KeyUsageFlags[usage], 0),
          true,
        ),
        await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(signing.keys.publicKey),
        eku && new x509.ExtendedKeyUsageExtension([eku], true),
        crlUrl && new x509.CRLDistributionPointsExtension([crlUrl]),
        dnsName && new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: dnsName }]),
        ...more(x509),
      ].filter(Boolean),
    });
    const [der, key] = [Buffer.from(made.rawData), KeyObject.from(keys.privateKey)];
    return Object.assign(new ForeignCertificate(), {
      subject,
      alg,
      keys,
      keyType,
      key,
      der,
      pem: `${made.toString('pem')}\n`,
      keyPem: key.export({ type: 'pkcs8', format: 'pem' }),
      serialNumber: made.serialNumber,
      keyId: Buffer.from(made.getExtension('2.5.29.14').keyId, 'hex').toString('base64url'),
      /** Leaf first, without the root. */
      chain: [der, ...(issuer?.isIssued ? issuer.chain : [])],
      isIssued: issuer !== undefined,
    });
  }

  get x5c() {
    return this.chain.map((der) => der.toString('base64'));
  }

  async crl(revoked = [], { thisUpdate = inDays(-1), nextUpdate = inDays(1), more = () => [] } = {}) {
    const x509 = await x509Library();
    const crl = await x509.X509CrlGenerator.create({
      issuer: this.subject,
      thisUpdate,
      nextUpdate,
      entries: revoked.map(({ serialNumber }) => ({ serialNumber, revocationDate: thisUpdate })),
      extensions: more(x509),
      signingKey: this.keys.privateKey,
      signingAlgorithm: this.keyType,
    });
    return Buffer.from(crl.rawData);
  }
}

/** A new address on a mock server. */
export function placeOn(server) {
  const path = `/${randomUUID()}`;
  return {
    url: server.url + path,
    serve: (body) => server.routes.set(path, body),
    requests: () => server.requestsTo(path),
  };
}
