// Seeded damage for the fuzz tests. It keeps most of a sound input, so that the damage reaches the deeper checks.
import { decode, encode, Tagged } from 'cborg';

const nested = (depth) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`);

// No URL here names a host: nothing may make a service call anyone.
const STRINGS = [
  '',
  ' ',
  '\0',
  'a\0b',
  '\ud800',
  '%',
  '%00',
  '%ff',
  '$where',
  '$',
  '.',
  'a.b',
  '__proto__',
  'constructor',
  'toString',
  '~',
  '~~',
  '"',
  "'",
  '\\',
  '<b>',
  '😀',
  '-1',
  '1e999',
  'null',
  '{}',
  '[]',
  'did:',
  'did:tdw:',
  '#',
  'https://',
  '0000-00-00T00:00:00Z',
  '9999-12-31T23:59:59-23:59',
  '(a+)+$',
  '$..*',
  'a'.repeat(3000),
];
const VALUES = [
  ...STRINGS,
  null,
  true,
  false,
  0,
  -1,
  0.5,
  2 ** 31,
  2 ** 53,
  1e308,
  [],
  [[]],
  [null],
  [{}],
  [''],
  {},
  { $ne: null },
  { toString: 1 },
  { length: 1e9 },
  JSON.parse('{"__proto__":{"a":1}}'),
  { '': '' },
  { 'a\0': 1 },
  nested(31),
  nested(40),
];

const CBOR_VALUES = [
  ...VALUES,
  undefined,
  Buffer.alloc(0),
  Buffer.of(0xa0),
  new Map([[1, 1]]),
  2n ** 63n,
  new Tagged(24, 1),
  new Tagged(0, ''),
];
const CBOR_TAGS = Object.assign(
  [],
  Object.fromEntries([0, 18, 24, 1004].map((tag) => [tag, Tagged.decoder(tag)])),
);

export class Mutator {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  below(bound) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * bound);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** Goes into JSON, tokens and base64url where the text is one of those. */
  text(text) {
    if (this.below(5) > 0) {
      const separator = ['\n', '~', '.'].find(
        (mark) => /^(eyJ|Wy|[[{].*\n.)/.test(text) && text.includes(mark),
      );
      if (separator) {
        const parts = text.split(separator);
        const index = this.below(parts.length);
        return parts.with(index, this.text(parts[index])).join(separator);
      }
      if (/^(eyJ|Wy)/.test(text))
        return Buffer.from(this.text(Buffer.from(text, 'base64url').toString())).toString('base64url');
      try {
        if (/^[[{]/.test(text)) return JSON.stringify(this.value(JSON.parse(text)));
      } catch {
        // Then it is plain text.
      }
    }
    const at = this.below(text.length + 1);
    return this.pick([
      this.pick(STRINGS),
      text.slice(0, at),
      text.slice(at),
      text.slice(0, at) + this.pick(STRINGS) + text.slice(at + 1),
      text + text,
    ]);
  }

  /** Goes into CBOR where the bytes are that. */
  bytes(bytes) {
    try {
      if (this.below(8) > 0)
        return Buffer.from(encode(this.#item(decode(bytes, { useMaps: true, tags: CBOR_TAGS }))));
    } catch {
      // Then they are DER, a key or a digest.
    }
    const at = this.below(bytes.length + 1);
    const replaced = (...others) =>
      Buffer.concat([bytes.subarray(0, at), Buffer.from(others), bytes.subarray(at + 1)]);
    return this.pick([
      replaced(this.below(256)),
      replaced(bytes[at] ^ (1 << this.below(8))),
      replaced(this.pick([0, 0x30, 0x80, 0xff])),
      replaced(this.pick([0x5b, 0x88, 0x9b, 0xbb]), ...Array(8).fill(0xff)),
      bytes.subarray(0, at),
    ]);
  }

  #item(item) {
    if (this.below(15) === 0) return this.pick(CBOR_VALUES);
    if (item instanceof Uint8Array) return this.bytes(Buffer.from(item));
    if (item instanceof Tagged) return new Tagged(item.tag, this.#item(item.value));
    const entries = item instanceof Map || Array.isArray(item) ? [...item.entries()] : [];
    if (entries.length === 0) return this.pick(CBOR_VALUES);
    // Mostly the larger of two members, which has more below it.
    const index = [this.below(entries.length), this.below(entries.length)].sort(
      (a, b) => encode(entries[b][1]).length - encode(entries[a][1]).length,
    )[0];
    const [name, member] = entries[index];
    if (this.below(12) === 0) entries.splice(index, 1);
    else entries[index] = [name, this.#item(member)];
    return item instanceof Map ? new Map(entries) : entries.map(([, value]) => value);
  }

  value(value) {
    if (Buffer.isBuffer(value)) return this.bytes(value);
    if (typeof value === 'string' && this.below(value.length > 100 ? 10 : 2) > 0) return this.text(value);
    const entries = value && typeof value === 'object' ? Object.entries(value) : [];
    if (entries.length === 0 || this.below(12) === 0) return this.pick(VALUES);
    const index = this.below(entries.length);
    const [name, member] = entries[index];
    const change = this.below(10);
    if (change === 0) entries.splice(index, 1);
    else if (change === 1) entries.push([this.pick(STRINGS), member]);
    else entries[index] = [name, this.value(member)];
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }
}
