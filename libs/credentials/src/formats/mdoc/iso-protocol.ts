// `org-iso-mdoc`, the one protocol that Safari speaks: ISO 18013-7, annex C.
import {
  type CertifiedSigner,
  decryptHpke,
  type DecryptionJwk,
  type EncryptionJwk,
  signCose,
  toCoseKey,
} from '@svc-trust/crypto';
import {
  cborArray,
  cborBytes,
  cborMap,
  decodeCbor,
  embedCbor,
  encodeCbor,
  FormatError,
  RawCbor,
} from '@svc-trust/encoding';
import type { CredentialQuery, DcqlQuery } from '../../queries/dcql';
import { MDOC_FORMAT } from '../names';
import { decodeMdocText } from './device-response';

/** The protocol lists elements by doctype, and knows no alternatives. Any other query would ask for too much or too little. */
export function fitsIsoProtocol({ credentials, credential_sets: sets }: DcqlQuery): boolean {
  const isPlain = ({ format, claims, claim_sets: claimSets, multiple }: CredentialQuery): boolean =>
    format === MDOC_FORMAT && claims !== undefined && !claimSets && !multiple;
  const docTypes = new Set(credentials.map(({ meta }) => meta.doctype_value));
  return !sets && credentials.every(isPlain) && docTypes.size === credentials.length;
}

export function encodeEncryptionInfo(nonce: Buffer, key: EncryptionJwk): string {
  return encodeCbor(['dcapi', { nonce, recipientPublicKey: toCoseKey(key) }]).toString('base64url');
}

function itemsRequestOf({ meta, claims = [] }: CredentialQuery): unknown {
  const nameSpaces = new Map<unknown, Map<unknown, boolean>>();
  for (const { path, intent_to_retain: retains = false } of claims)
    nameSpaces.set(path[0], (nameSpaces.get(path[0]) ?? new Map<unknown, boolean>()).set(path[1], retains));
  return embedCbor({ docType: meta.doctype_value, nameSpaces });
}

/** With a reader, it is signed in both ways: the first edition signs each document, and Apple Wallet wants the whole. */
export async function encodeDeviceRequest(
  query: DcqlQuery,
  transcript: Buffer,
  reader?: CertifiedSigner,
): Promise<string> {
  const items = query.credentials.map(itemsRequestOf);
  const sign = async (label: string, ...covered: unknown[]): Promise<unknown> =>
    reader &&
    signCose(encodeCbor(embedCbor([label, new RawCbor(transcript), ...covered])), reader.signer, {
      chain: reader.chain,
      detached: true,
    });
  const docRequests = await Promise.all(
    items.map(async (itemsRequest) => ({
      itemsRequest,
      readerAuth: await sign('ReaderAuthentication', itemsRequest),
    })),
  );
  const readerAuthAll = reader && [await sign('ReaderAuthenticationAll', items, null)];
  return encodeCbor({ version: reader ? '1.1' : '1.0', docRequests, readerAuthAll }).toString('base64url');
}

/** The DeviceResponse in a wallet's `response`. Throws a FormatError. */
export async function decryptIsoResponse(
  response: string,
  key: DecryptionJwk,
  transcript: Buffer,
): Promise<Buffer> {
  const [label, content] = cborArray(decodeCbor(decodeMdocText(response, 'it'), 'it'), 'it');
  if (label !== 'dcapi') throw new FormatError('it must start with "dcapi"');
  const field = (name: string): Buffer => cborBytes(cborMap(content, 'its content').get(name), name);
  return decryptHpke({ enc: field('enc'), cipherText: field('cipherText') }, key, transcript);
}
