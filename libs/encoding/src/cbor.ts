// CBOR (RFC 8949) for signed data. cborg reads and writes the values; the containers are walked here, because what
// was signed must be kept as it came, and a stranger's input needs limits.
import { encode, type Token, Tokenizer, Type } from 'cborg';
import { FormatError, messageOf, quote } from './errors';

export const MAX_CBOR_NESTING = 24;
export const MAX_CBOR_ITEMS = 100_000;

export type CborMap = Map<unknown, unknown>;

export class CborTag {
  constructor(
    readonly tag: number,
    readonly value: unknown,
    /** The tag and its value as they were received. They are written back unchanged. */
    readonly received?: Buffer,
  ) {}
}

/** CBOR that goes into other CBOR as it is. */
export class RawCbor {
  constructor(readonly bytes: Buffer) {}
}

/** One input and all that is embedded in it share this, so that embedding cannot multiply the limit. */
export interface CborBudget {
  items: number;
}

export const cborBudget = (): CborBudget => ({ items: MAX_CBOR_ITEMS });

const OPTIONS = { allowIndefinite: true, allowUndefined: true, allowBigInt: true, strictUtf8: true };
const EMBEDDED = 24;

/** Maps come as Map, and byte strings as Buffer. Lengths need not be the shortest. */
export function decodeCbor(bytes: Buffer, what: string, budget = cborBudget()): unknown {
  const tokens = new Tokenizer(bytes, OPTIONS);
  const next = (): Token => {
    if (tokens.done()) throw new FormatError(`${what} is not valid CBOR: it is cut short`);
    if (--budget.items < 0)
      throw new FormatError(`${what} exceeds the limit of ${MAX_CBOR_ITEMS} CBOR items`);
    try {
      return tokens.next();
    } catch (error) {
      throw new FormatError(`${what} is not valid CBOR (${messageOf(error)})`);
    }
  };
  const readItems = (count: number, depth: number): unknown[] => {
    if (depth === MAX_CBOR_NESTING)
      throw new FormatError(`${what} exceeds the CBOR nesting limit of ${MAX_CBOR_NESTING} levels`);
    const items: unknown[] = [];
    while (items.length < count) {
      const token = next();
      if (token.type === Type.break && count === Infinity) break;
      items.push(read(token, depth + 1));
    }
    return items;
  };
  const read = ({ type, value, encodedLength = 0 }: Token, depth: number): unknown => {
    if (type === Type.array) return readItems(Number(value), depth);
    if (type === Type.map) return toMap(readItems(2 * Number(value), depth), what);
    if (type === Type.break) throw new FormatError(`${what} is not valid CBOR: it has a stray break`);
    if (type !== Type.tag) return type === Type.bytes ? asBuffer(value as Uint8Array) : value;
    const start = tokens.pos() - encodedLength;
    const [content] = readItems(1, depth);
    return new CborTag(Number(value), content, bytes.subarray(start, tokens.pos()));
  };
  const value = read(next(), 0);
  if (!tokens.done()) throw new FormatError(`${what} has ${bytes.length - tokens.pos()} bytes after its end`);
  return value;
}

const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer =>
  Buffer.from(buffer, byteOffset, length);

function toMap(items: unknown[], what: string): CborMap {
  if (items.length % 2 === 1) throw new FormatError(`${what} is not valid CBOR: a map key has no value`);
  const map: CborMap = new Map();
  // A Map tells objects apart by identity, so their content is compared here.
  let objectKeys: Set<string> | undefined;
  for (let at = 0; at < items.length; at += 2) {
    const key = items[at];
    const content = typeof key === 'object' && key !== null ? encodeCbor(key).toString('hex') : undefined;
    if (content === undefined ? map.has(key) : objectKeys?.has(content))
      throw new FormatError(`${what} has the map key ${quote(content ?? String(key))} twice`);
    if (content !== undefined) (objectKeys ??= new Set()).add(content);
    map.set(key, items[at + 1]);
  }
  return map;
}

/** With the shortest, definite lengths. A plain object is a map, less its undefined members. */
export function encodeCbor(value: unknown): Buffer {
  const parts: Uint8Array[] = [];
  addParts(value, parts);
  return Buffer.concat(parts);
}

function addParts(value: unknown, parts: Uint8Array[]): void {
  if (typeof value === 'string') {
    const bytes = Buffer.from(value);
    parts.push(head(Type.string, bytes.length), bytes);
  } else if (typeof value !== 'object' || value === null) parts.push(encode(value));
  else if (Buffer.isBuffer(value)) parts.push(head(Type.bytes, value.length), value);
  else if (value instanceof RawCbor) parts.push(value.bytes);
  else if (value instanceof CborTag) {
    parts.push(value.received ?? head(Type.tag, value.tag));
    if (!value.received) addParts(value.value, parts);
  } else if (Array.isArray(value)) {
    parts.push(head(Type.array, value.length));
    for (const item of value) addParts(item, parts);
  } else {
    const entries =
      value instanceof Map
        ? [...(value as CborMap)]
        : Object.entries(value).filter(([, member]) => member !== undefined);
    parts.push(head(Type.map, entries.length));
    for (const [key, member] of entries) {
      addParts(key, parts);
      addParts(member, parts);
    }
  }
}

/** A head is an unsigned integer with the major type in its first three bits. Up to 23, it is that one byte. */
function head({ major }: Type, count: number): Uint8Array {
  const bytes = count < 24 ? Uint8Array.of(count) : Uint8Array.from(encode(count));
  bytes[0] = (bytes[0] ?? 0) | (major << 5);
  return bytes;
}

/** Tag 24: a byte string that holds the value's CBOR. */
export const embedCbor = (value: unknown): CborTag => new CborTag(EMBEDDED, encodeCbor(value));

export function decodeEmbeddedCbor(value: unknown, what: string, budget?: CborBudget): unknown {
  if (value instanceof CborTag && value.tag === EMBEDDED && Buffer.isBuffer(value.value))
    return decodeCbor(value.value, what, budget);
  throw new FormatError(`${what} must be embedded CBOR (tag 24)`);
}
