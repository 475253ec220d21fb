// COSE_Sign1 and COSE_Mac0 (RFC 9052), as mdocs, status lists and VICALs use them.
import { createHmac, type KeyObject, timingSafeEqual } from 'node:crypto';
import {
  cborArray,
  type CborBudget,
  cborBytes,
  type CborMap,
  cborMap,
  CborTag,
  decodeCbor,
  encodeCbor,
  FormatError,
} from '@svc-trust/encoding';
import { type AnyAlgorithm, verifyAs } from '../algorithms';
import type { Signer } from '../signers/signer';
import { type Certificate, readChain } from '../x509/certificate';

export const COSE_HEADER = { alg: 1, crit: 2, typ: 16, x5chain: 33 };

/** The numbers of each algorithm of an mdoc. The second is the fully specified one of RFC 9864. */
export const MDOC_ALGORITHMS = { ES256: [-7, -9], ES384: [-35, -51], ES512: [-36, -52], EdDSA: [-8, -19] };

const ALGORITHMS = new Map(
  Object.entries({ ...MDOC_ALGORITHMS, PS256: [-37], RS256: [-257] }).flatMap(([name, numbers]) =>
    numbers.map((number): [unknown, AnyAlgorithm] => [number, name as AnyAlgorithm]),
  ),
);
const HMAC_SHA256 = 5;
// COSE_Mac0, COSE_Sign1 and CWT.
const TAGS = [17, 18, 61];
const NO_BYTES = Buffer.alloc(0);

export const coseAlgorithm = (number: unknown): AnyAlgorithm | undefined => ALGORITHMS.get(number);

/** A message that has been read but not verified. */
export interface CoseMessage {
  readonly protectedBytes: Buffer;
  readonly protectedHeader: CborMap;
  readonly unprotectedHeader: CborMap;
  /** Undefined if it is detached. */
  readonly payload: Buffer | undefined;
  readonly signature: Buffer;
}

export function readCose(value: unknown, what: string, budget?: CborBudget): CoseMessage {
  if (value instanceof CborTag && TAGS.includes(value.tag)) return readCose(value.value, what, budget);
  const parts = cborArray(value, what);
  if (parts.length !== 4) throw new FormatError(`${what} is no COSE message: it needs four parts`);
  const header = `the protected header of ${what}`;
  const protectedBytes = cborBytes(parts[0], header);
  const protectedHeader: CborMap =
    protectedBytes.length === 0 ? new Map() : cborMap(decodeCbor(protectedBytes, header, budget), header);
  const critical = cborArray(protectedHeader.get(COSE_HEADER.crit) ?? [], `crit of ${what}`);
  if (!critical.every((label) => Object.values<unknown>(COSE_HEADER).includes(label)))
    throw new FormatError(`${what} has a critical header that is not supported`);
  return {
    protectedBytes,
    protectedHeader,
    unprotectedHeader: cborMap(parts[1], `the unprotected header of ${what}`),
    payload: (parts[2] ?? null) === null ? undefined : cborBytes(parts[2], `the payload of ${what}`),
    signature: cborBytes(parts[3], `the signature of ${what}`),
  };
}

export const algorithmNumberOf = (message: CoseMessage): unknown =>
  message.protectedHeader.get(COSE_HEADER.alg);

/** Leaf first, and empty if there is no x5chain. */
export function coseChain({ protectedHeader, unprotectedHeader }: CoseMessage): Certificate[] {
  const chain = protectedHeader.get(COSE_HEADER.x5chain) ?? unprotectedHeader.get(COSE_HEADER.x5chain) ?? [];
  return readChain([chain].flat(), 'x5chain', cborBytes);
}

export function isCoseSignedBy(message: CoseMessage, key: KeyObject, payload: Buffer): boolean {
  const signed = encodeCbor(['Signature1', message.protectedBytes, NO_BYTES, payload]);
  return verifyAs(coseAlgorithm(algorithmNumberOf(message)), key, signed, message.signature);
}

export function hasCoseMac(message: CoseMessage, key: Buffer, payload: Buffer): boolean {
  const covered = encodeCbor(['MAC0', message.protectedBytes, NO_BYTES, payload]);
  const expected = createHmac('sha256', key).update(covered).digest();
  const { signature: tag } = message;
  return (
    algorithmNumberOf(message) === HMAC_SHA256 &&
    tag.length === expected.length &&
    timingSafeEqual(tag, expected)
  );
}

export interface CoseOptions {
  chain?: readonly Certificate[];
  /** Leaves the payload out of the message. */
  detached?: boolean;
  /** A token's media type. It is signed, and so is the token's chain. */
  typ?: string;
}

/** An untagged COSE_Sign1. */
export async function signCose(
  payload: Buffer,
  signer: Signer,
  { chain = [], detached, typ }: CoseOptions = {},
): Promise<unknown[]> {
  const header: CborMap = new Map([[COSE_HEADER.alg, MDOC_ALGORITHMS[signer.algorithm][0]]]);
  const unprotected: CborMap = new Map();
  const ders = chain.map(({ der }) => der);
  if (typ) header.set(COSE_HEADER.typ, typ);
  if (ders.length > 0)
    (typ ? header : unprotected).set(COSE_HEADER.x5chain, ders.length === 1 ? ders[0] : ders);
  const protectedBytes = encodeCbor(header);
  const signature = await signer.sign(encodeCbor(['Signature1', protectedBytes, NO_BYTES, payload]));
  return [protectedBytes, unprotected, detached ? null : payload, signature];
}
