// How the holder's device proves that the mdoc is its own: ISO 18013-5, section 9.1.3.
import { createPrivateKey, diffieHellman, hash, hkdfSync, type KeyObject } from 'node:crypto';
import {
  algorithmNumberOf,
  coseAlgorithm,
  type CoseMessage,
  type DecryptionJwk,
  hasCoseMac,
  importCoseKey,
  isCoseSignedBy,
  readCose,
} from '@svc-trust/crypto';
import {
  cborArray,
  type CborBudget,
  type CborMap,
  cborMap,
  cborToJson,
  decodeEmbeddedCbor,
  embedCbor,
  encodeCbor,
  FormatError,
  quote,
  RawCbor,
} from '@svc-trust/encoding';
import type { Binding, BindingPolicy } from '../format';
import type { Mso } from './mso';

/** OpenID4VP's number for a MAC under a P-256 key. */
export const DEVICE_MAC_ALGORITHM = -65537;

export interface DeviceSigned {
  /** As they came. */
  readonly nameSpaces: unknown;
  readonly elements: CborMap;
  readonly kind: 'deviceSignature' | 'deviceMac';
  readonly proof: CoseMessage;
}

export function readDeviceSigned(value: unknown, budget: CborBudget): DeviceSigned {
  const deviceSigned = cborMap(value, 'deviceSigned');
  const auth = cborMap(deviceSigned.get('deviceAuth'), 'deviceAuth');
  const [kind, another] = (['deviceSignature', 'deviceMac'] as const).filter(
    (name) => (auth.get(name) ?? null) !== null,
  );
  if (!kind || another) throw new FormatError('deviceAuth must hold either a deviceSignature or a deviceMac');
  const nameSpaces = deviceSigned.get('nameSpaces');
  const what = 'deviceSigned.nameSpaces';
  const elements = cborMap(decodeEmbeddedCbor(nameSpaces, what, budget), what);
  return { nameSpaces, elements, kind, proof: readCose(auth.get(kind), kind, budget) };
}

export function deviceAuthenticationBytes(transcript: Buffer, docType: string, nameSpaces: unknown): Buffer {
  return encodeCbor(embedCbor(['DeviceAuthentication', new RawCbor(transcript), docType, nameSpaces]));
}

/** Throws a FormatError. A payload that is attached to the proof is never what it is checked against. */
export function checkDeviceAuth(signed: DeviceSigned, mso: Mso, policy: BindingPolicy): Binding {
  const { kind, proof, nameSpaces } = signed;
  const transcript = policy.sessionTranscript?.();
  if (!transcript) throw new FormatError(`its ${kind} cannot be checked without the session transcript`);
  const deviceKey = importCoseKey(mso.deviceKeyInfo.get('deviceKey'), 'the deviceKey');
  const payload = deviceAuthenticationBytes(transcript, mso.docType, nameSpaces);
  const mismatch = (): FormatError =>
    new FormatError(
      `its ${kind} does not hold: it is by another key, or for another request, origin or channel`,
    );
  checkAuthorizations(signed.elements, mso);

  if (kind === 'deviceMac') {
    if (hasCoseMac(proof, macKey(deviceKey, policy.readerKey, transcript), payload)) return {};
    throw mismatch();
  }
  const number = algorithmNumberOf(proof);
  const algorithm = policy.algorithms.find((name) => name === coseAlgorithm(number));
  if (!algorithm)
    throw new FormatError(
      `its ${kind} has the alg ${quote(cborToJson(number))}, not ${policy.algorithms.join(' or ')}`,
    );
  if (isCoseSignedBy(proof, deviceKey, payload)) return { algorithm };
  throw mismatch();
}

function macKey(deviceKey: KeyObject, readerKey: DecryptionJwk | undefined, transcript: Buffer): Buffer {
  if (!readerKey)
    throw new FormatError(
      "it has a deviceMac, which needs the key of an encrypted response and the verifier's consent",
    );
  if (deviceKey.asymmetricKeyDetails?.namedCurve !== 'prime256v1')
    throw new FormatError('it has a deviceMac, but its deviceKey is not on P-256');
  const privateKey = createPrivateKey({ key: readerKey, format: 'jwk' });
  const salt = hash('sha256', encodeCbor(embedCbor(new RawCbor(transcript))), 'buffer');
  return Buffer.from(
    hkdfSync('sha256', diffieHellman({ privateKey, publicKey: deviceKey }), salt, 'EMacKey', 32),
  );
}

/** Device-signed elements are only the holder's word, so they are in no result. The issuer must still allow them. */
function checkAuthorizations(elements: CborMap, { deviceKeyInfo }: Mso): void {
  const what = 'keyAuthorizations';
  const allowed = cborMap(deviceKeyInfo.get(what) ?? new Map(), what);
  const wholeNamespaces = cborArray(allowed.get('nameSpaces') ?? [], `${what}.nameSpaces`);
  const singleElements = cborMap(allowed.get('dataElements') ?? new Map(), `${what}.dataElements`);
  for (const [namespace, members] of elements) {
    if (wholeNamespaces.includes(namespace)) continue;
    const names = cborArray(singleElements.get(namespace) ?? [], `${what}.dataElements`);
    for (const name of cborMap(members, 'a device-signed namespace').keys()) {
      if (!names.includes(name))
        throw new FormatError(
          `the device has signed ${quote(cborToJson([namespace, name]))}, which its ${what} do not allow`,
        );
    }
  }
}
