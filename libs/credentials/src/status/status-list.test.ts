import { deflateSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { StatusList as TheirList } from '@owf/token-status-list';
import { importPublicJwk } from '@svc-trust/crypto';
import { describeVectors } from '@svc-trust/testing';
import fc from 'fast-check';
import { readStatusListToken, STATUS_BITS, StatusList } from '../index';

function nonZero(list) {
  const found = {};
  for (let index = 0; index < list.length; index++) if (list.get(index) !== 0) found[index] = list.get(index);
  return found;
}

describeVectors('status', ({ json }) => {
  test.each(json('index.json'))('$file', ({ file, expected }) => {
    const vector = json(file);
    const token = vector.token && readStatusListToken(vector.token, expected.claims.sub);
    if (token) expect(token.isSignedBy(importPublicJwk(vector.publicKeyJwk, 'it'))).toBe(true);
    const list = token ? token.list() : StatusList.decode(vector);
    expect([list.bits, list.length, nonZero(list)]).toEqual([
      expected.bits,
      expected.entries,
      expected.nonZero,
    ]);

    const written = StatusList.empty(expected.bits, expected.entries);
    for (const [index, value] of Object.entries(expected.nonZero)) written.set(Number(index), value);
    expect(written.bytes.equals(list.bytes)).toBe(true);
  });
});

test('@owf/token-status-list reads what we write, also after entries are overwritten', () => {
  fc.assert(
    fc.property(
      fc.constantFrom(...STATUS_BITS),
      fc.array(fc.tuple(fc.nat(63), fc.nat(255))),
      (bits, writes) => {
        const [list, expected] = [StatusList.empty(bits, 64), Array(64).fill(0)];
        for (const [index, value] of writes) list.set(index, (expected[index] = value % 2 ** bits));
        const theirs = TheirList.decompressStatusListFromBytes(
          Buffer.from(list.encode().lst, 'base64url'),
          bits,
        );
        expect(expected.map((_, index) => theirs.getStatus(index))).toEqual(expected);
      },
    ),
    { seed: 3 },
  );
});

test('a list may inflate to 1 MiB and no further', () => {
  const of = (bytes) => ({ bits: 1, lst: deflateSync(Buffer.alloc(bytes)).toString('base64url') });
  expect(StatusList.decode(of(2 ** 20)).length).toBe(2 ** 23);
  expect(() => StatusList.decode(of(2 ** 20 + 1))).toThrow(/limit of 1 MiB/);
});
