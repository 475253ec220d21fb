import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  CWT_CLAIMS,
  issueMdoc,
  presentMdoc,
  readIssuerSigned,
  redirectTranscript,
  STATUS_LIST_CWT_MEDIA_TYPE,
} from '@svc-trust/credentials';
import {
  type CertifiedSigner,
  COSE_HEADER,
  createKeySigner,
  epochSeconds,
  exportPublicJwk,
  MDOC_ALGORITHMS,
  toPem,
} from '@svc-trust/crypto';
import { CborTag, decodeCbor, encodeCbor } from '@svc-trust/encoding';
import { createCrl, createLeaf, createRoot } from '@svc-trust/pki';
import { LOOPBACK } from '@svc-trust/stack';
import {
  CLAIMS,
  type Credentials,
  DISCLOSED,
  listWith,
  newSigner,
  REVOKED_INDEX,
  VALID_INDEX,
  VCT,
} from './credentials';

const DAY_SEC = 86_400;
const COSE_SIGN1 = 18;

/** The same claims as the SD-JWTs have, from a signer under a root that has a CRL. */
export async function mdocs(): Promise<Credentials> {
  const files = new Map<string | undefined, Buffer>();
  const server = createServer((req, res) => res.end(files.get(req.url)));
  await once(server.listen(0, LOOPBACK).unref(), 'listening');
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const [subject, addresses] = [
    { organisation: 'Bench', country: 'ZZ' },
    { contact: url, crlUrl: `${url}/crl` },
  ];
  const root = await createRoot({ ...subject, name: 'Root' }, addresses);
  const { certificate, key } = await createLeaf('signer', { ...subject, name: 'Signer' }, root, addresses);
  const issuer: CertifiedSigner = { chain: [certificate], signer: createKeySigner(key) };
  const uri = `${url}/status-list`;
  files.set('/crl', await createCrl(root, [], 1, 1)).set('/status-list', await statusListCwt(uri, issuer));

  return {
    trust: { trusted_certificates: [{ certificate: toPem([root.certificate]) }] },
    query: {
      format: 'mso_mdoc',
      meta: { doctype_value: VCT },
      claims: DISCLOSED.map((name) => ({ path: [VCT, name] })),
    },
    statusListUrl: uri,
    async mint(fault) {
      const holder = newSigner();
      const token = await issueMdoc(
        {
          docType: VCT,
          nameSpaces: { [VCT]: CLAIMS },
          deviceKey: exportPublicJwk(holder.publicKey),
          validFrom: new Date(),
          validUntil: new Date(Date.now() + DAY_SEC * 1000),
          status: { status_list: { uri, idx: fault === 'revoked' ? REVOKED_INDEX : VALID_INDEX } },
        },
        fault === 'forged' ? { ...issuer, signer: newSigner() } : issuer,
      );
      const mdoc = readIssuerSigned(decodeCbor(Buffer.from(token, 'base64url'), 'the mdoc'), ['ES256']);
      const elements = mdoc.disclosures.filter(({ location }) => DISCLOSED.includes(location[1]));
      return {
        holder,
        present: (signer, { client_id: clientId, nonce, response_uri: responseUri }) =>
          presentMdoc(
            mdoc,
            elements,
            redirectTranscript({ clientId, nonce, responseUri, encryptionKey: undefined }),
            signer,
          ),
      };
    },
  };
}

async function statusListCwt(uri: string, { signer }: CertifiedSigner): Promise<Buffer> {
  const [now, { bits, lst }] = [epochSeconds(new Date()), listWith(0.01).encode()];
  const header = encodeCbor(
    new Map<number, unknown>([
      [COSE_HEADER.alg, MDOC_ALGORITHMS.ES256[0]],
      [COSE_HEADER.typ, STATUS_LIST_CWT_MEDIA_TYPE],
    ]),
  );
  const payload = encodeCbor(
    new Map<number, unknown>([
      [CWT_CLAIMS.sub, uri],
      [CWT_CLAIMS.iat, now],
      [CWT_CLAIMS.exp, now + DAY_SEC],
      [CWT_CLAIMS.statusList, { bits, lst: Buffer.from(lst, 'base64url') }],
    ]),
  );
  const signature = await signer.sign(encodeCbor(['Signature1', header, Buffer.alloc(0), payload]));
  return encodeCbor(new CborTag(COSE_SIGN1, [header, new Map(), payload, signature]));
}
