// The envelope in which a wallet presents mdocs: ISO 18013-5, section 8.3.2.1.2.2.
import {
  cborArray,
  type CborBudget,
  type CborMap,
  cborMap,
  cborText,
  cborUint,
  decodeBase64url,
  decodeCbor,
  encodeCbor,
  FormatError,
  quote,
} from '@svc-trust/encoding';

const STATUSES: Partial<Record<number, string>> = {
  10: 'a general error',
  11: 'it could not decode the request',
  12: 'it found the request invalid',
};

/** Some wallets pad their base64url. */
export const decodeMdocText = (text: string, what: string): Buffer =>
  decodeBase64url(text.replace(/={1,2}$/, ''), what);

export function checkVersion(version: unknown, what: string): void {
  const text = cborText(version, `the version of ${what}`);
  if (!/^1\.\d+$/.test(text)) throw new FormatError(`${what} has the version ${quote(text)}, not 1.x`);
}

/** There may be none. */
export function readDocuments(bytes: Buffer, budget?: CborBudget): CborMap[] {
  const what = 'the DeviceResponse';
  const response = cborMap(decodeCbor(bytes, what, budget), what);
  if (response.has('issuerAuth'))
    throw new FormatError('it is an mdoc as it was issued (IssuerSigned); present it in a DeviceResponse');
  checkVersion(response.get('version'), what);
  const status = cborUint(response.get('status'), `the status of ${what}`);
  if (status !== 0)
    throw new FormatError(`the wallet reports the status ${status}, ${STATUSES[status] ?? 'not 0'}`);
  return cborArray(response.get('documents') ?? [], 'documents').map((document) =>
    cborMap(document, 'a document'),
  );
}

export function encodeDeviceResponse(documents: readonly unknown[]): Buffer {
  return encodeCbor({ version: '1.0', documents, status: 0 });
}
