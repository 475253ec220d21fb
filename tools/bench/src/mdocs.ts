import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  issueMdoc,
  presentMdoc,
  readIssuerSigned,
  redirectTranscript,
  signStatusListCwt,
} from '@svc-trust/credentials';
import {
  type CertifiedSigner,
  createKeySigner,
  epochSeconds,
  exportPublicJwk,
  toPem,
} from '@svc-trust/crypto';
import { decodeCbor } from '@svc-trust/encoding';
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
  const iat = epochSeconds(new Date());
  const list = await signStatusListCwt(listWith(0.01), { sub: uri, iat, exp: iat + DAY_SEC }, issuer);
  files.set('/crl', await createCrl(root, [], 1, 1)).set('/status-list', list);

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
