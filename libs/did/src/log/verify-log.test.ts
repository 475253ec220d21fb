import { verify } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { encodeEd25519Multikey, importPublicJwk } from '@svc-trust/crypto';
import { FormatError } from '@svc-trust/encoding';
import { describeVectors, newSigner, stateOf } from '@svc-trust/testing';
import fc from 'fast-check';
import {
  appendEntry,
  checkWitnesses,
  computeVersionId,
  createLog,
  multihash,
  parseLog,
  parseWitnessFile,
  TDW,
  verifyLog,
  WEBVH,
} from '../index';
import { applyPatch } from './patch';
import { signWithDidKey } from './proofs';

const [first, second, third] = [newSigner('EdDSA'), newSigner('EdDSA'), newSigner('EdDSA')];
const keyOf = (signer) => encodeEd25519Multikey(signer.publicKey);
const hashOf = (signer) => multihash(keyOf(signer));
const now = new Date(Date.now() - 60_000);

async function create(method, parameters) {
  const keys = { authentication: [], assertionMethod: [{ name: 'key', key: newSigner().publicKey }] };
  return (await createLog({ url: 'https://h.example/a', method, keys, signer: first, parameters, now })).line;
}

async function append(log, signer, parameters = {}, change = (document) => document) {
  const state = stateOf(log);
  return `${log}\n${await appendEntry(state, { parameters, document: change(state.document), signer, now })}`;
}

const breach = (entry, rule) =>
  expect.objectContaining({ entry, rule, message: expect.stringContaining(`entry ${entry} `) });

describeVectors('did', ({ text, json }) => {
  const check = ({ file, witnessFile }) => {
    const state = stateOf(text(file));
    checkWitnesses(state, parseLog(text(file)), witnessFile ? parseWitnessFile(text(witnessFile)) : []);
    return state;
  };
  const vectors = json('index.json');

  test.each(vectors.filter((vector) => vector.expect === 'valid'))('$file is valid', (vector) => {
    const { did, versionId, deactivated, method, entries } = vector;
    expect(check(vector)).toMatchObject({ did, versionId, deactivated, method, entryCount: entries });
  });

  test.each(vectors.filter((vector) => vector.expect === 'invalid'))(
    '$file is refused for its first fault',
    (vector) => {
      const [rule, entry] = vector.failures[0].split('@');
      expect(() => check(vector)).toThrow(breach(Number(entry), rule));
    },
  );

  test("the Python tool's patch applies", () => {
    const [, before, last] = parseLog(text('tdw-bad-py-swapped-hashes.jsonl'));
    expect(
      applyPatch(before.content.value, last.content.patch, 0).document.verificationMethod.length,
    ).toBeGreaterThan(0);
  });
});

describe.each([TDW, WEBVH])('%s', (method) => {
  test('a new update key signs from the next entry on, and the old one no longer', async () => {
    const log = await create(method);
    const selfAuthorised = await append(log, second, { updateKeys: [keyOf(second)] });
    expect(() => stateOf(selfAuthorised)).toThrow(breach(2, 'unauthorized-key'));
    const rotated = await append(log, first, { updateKeys: [keyOf(second)] });
    expect(stateOf(await append(rotated, second)).entryCount).toBe(3);
    const byOldKey = await append(rotated, first);
    expect(() => stateOf(byOldKey)).toThrow(breach(3, 'unauthorized-key'));
  });

  test('under pre-rotation only the committed key can come next', async () => {
    const log = await create(method, {
      nextKeyHashes: [hashOf(second)],
      ...(method === TDW && { prerotation: true }),
    });
    const rotateTo = (next) =>
      append(log, method === TDW ? first : next, {
        updateKeys: [keyOf(next)],
        nextKeyHashes: [hashOf(first)],
      });
    expect(stateOf(await rotateTo(second)).updateKeys).toEqual([keyOf(second)]);
    for (const bad of [await rotateTo(third), await append(log, first, { nextKeyHashes: [hashOf(third)] })]) {
      expect(() => stateOf(bad)).toThrow(breach(2, 'prerotation'));
    }
  });

  test('only a portable DID moves, and it names where it was', async () => {
    const move = (known) => (document) => ({
      id: document.id.replace('h.example', 'other.example'),
      alsoKnownAs: known ? [document.id] : [],
    });
    const portable = await create(method, { portable: true });
    expect(stateOf(await append(portable, first, {}, move(true))).did).toContain('other.example');
    for (const bad of [
      await append(portable, first, {}, move(false)),
      await append(await create(method), first, {}, move(true)),
    ]) {
      expect(() => stateOf(bad)).toThrow(breach(2, 'portability'));
    }
  });

  test.each([
    [{ portable: true }],
    [{ surprise: 1 }],
    [{ method: 'did:webvh:9.9' }],
    [{ updateKeys: 'one' }],
    [{ scid: 'other' }],
    [{ nextKeyHashes: Array(101).fill('') }],
  ])('the parameters %j are refused in a later entry', async (parameters) => {
    const log = await append(await create(method), first, parameters);
    expect(() => stateOf(log)).toThrow(breach(2, 'parameters'));
  });

  test('our times rise, and a time in the future is refused', async () => {
    const entries = parseLog(await append(await create(method), first));
    expect(Date.parse(entries[1].versionTime)).toBeGreaterThan(Date.parse(entries[0].versionTime));
    expect(() => verifyLog(entries, { notAfter: now })).toThrow(breach(2, 'time'));
  });

  test('from a stored state, only the new entries are verified', async () => {
    const log = await create(method);
    const longer = await append(log, first);
    const [head, tail] = parseLog(longer);
    const verified = JSON.parse(JSON.stringify(stateOf(log)));
    expect(verifyLog([{ ...head, proofs: [] }, tail], { notAfter: new Date(), verified })).toEqual(
      stateOf(longer),
    );
  });

  test('any change to the content of a valid log is refused, with a FormatError', async () => {
    const log = await append(
      await append(await create(method), first, { updateKeys: [keyOf(second)] }),
      second,
      { ttl: 60 },
    );
    const places = (value, path) => [
      path,
      ...(typeof value === 'object' && value
        ? Object.keys(value).flatMap((key) => places(value[key], [...path, key]))
        : []),
    ];
    const entries = () => log.split('\n').map((line) => JSON.parse(line));
    const paths = places(entries(), []).filter((path) => path.length > 1);
    const edit = fc.oneof(
      fc.constant(() => undefined),
      fc.jsonValue({ maxDepth: 2 }).map((value) => () => value),
      fc.tuple(fc.nat(), fc.constantFrom(...'aZ19-:#')).map(
        ([at, letter]) =>
          (old) =>
            typeof old === 'string'
              ? old.slice(0, at % old.length) + letter + old.slice((at % old.length) + 1)
              : { ...old, added: letter },
      ),
    );
    fc.assert(
      fc.property(fc.constantFrom(...paths), edit, (path, change) => {
        const changed = entries();
        const parent = path.slice(0, -1).reduce((value, key) => value[key], changed);
        parent[path.at(-1)] = change(parent[path.at(-1)]);
        const text = changed.map((entry) => JSON.stringify(entry)).join('\n');
        fc.pre(text !== log);
        expect(() => stateOf(text)).toThrow(FormatError);
      }),
      { seed: 20261225, numRuns: 600 },
    );
  });
});

describe('did:tdw:0.3 alone', () => {
  async function appendPatch(log, patch, document) {
    const state = stateOf(log);
    const body = ['', state.versionTime, {}, { patch }];
    body[0] = computeVersionId(body, state.entryCount + 1, state.versionId);
    const proof = await signWithDidKey(
      document,
      { created: state.versionTime, proofPurpose: 'authentication', challenge: body[0] },
      first,
    );
    return `${log}\n${JSON.stringify([...body, [proof]])}`;
  }

  test('a patch changes the document, which is what its proof signs', async () => {
    const log = await create(TDW);
    const patched = { ...stateOf(log).document, service: [{ id: '#a' }] };
    const patch = [
      { op: 'add', path: '/service', value: [] },
      { op: 'add', path: '/service/-', value: { id: '#a' } },
    ];
    expect(stateOf(await appendPatch(log, patch, patched)).document).toEqual(patched);
    const unsigned = await appendPatch(log, patch, stateOf(log).document);
    expect(() => stateOf(unsigned)).toThrow(breach(2, 'signature'));
  });

  test.each([
    [
      'doubles the document again and again',
      Array.from({ length: 30 }, (_, index) => ({ op: 'copy', from: '', path: `/${index}` })),
    ],
    ['reaches for the prototype', [{ op: 'add', path: '/__proto__/polluted', value: true }]],
    ['is no patch', [7]],
    ['has over a thousand operations', Array(1025).fill({ op: 'add', path: '/a', value: 1 })],
  ])('a patch that %s is refused', async (_, patch) => {
    const log = await appendPatch(await create(TDW), patch, {});
    expect(() => stateOf(log)).toThrow(breach(2, 'document'));
    expect({}.polluted).toBeUndefined();
  });

  test('the proof of an earlier entry cannot sign new parameters', async () => {
    const log = await create(TDW);
    const [head, tail] = (await append(log, first, { updateKeys: [keyOf(third)] }))
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(() => stateOf(`${log}\n${JSON.stringify(tail.with(4, head[4]))}`)).toThrow(/challenge/);
  });
});

describe('did:webvh:1.0 alone', () => {
  const witnesses = (threshold, ...signers) => ({
    witness: { threshold, witnesses: signers.map((signer) => ({ id: `did:key:${keyOf(signer)}` })) },
  });
  const check = async (log, approvals) => {
    const entries = parseLog(log);
    const file = approvals.map(async ([number, signer]) => {
      const { versionId } = entries[number - 1];
      return {
        versionId,
        proof: [
          await signWithDidKey(
            { versionId },
            { created: '2026-01-01T00:00:00Z', proofPurpose: 'assertionMethod' },
            signer,
          ),
        ],
      };
    });
    return checkWitnesses(stateOf(log), entries, await Promise.all(file));
  };

  test('distinct listed witnesses must reach the threshold; a later approval covers earlier entries', async () => {
    const log = await append(await create(WEBVH, witnesses(2, second, third)), first);
    await expect(
      check(log, [
        [2, second],
        [2, third],
      ]),
    ).resolves.toBeUndefined();
    await expect(
      check(log, [
        [2, second],
        [2, second],
        [2, first],
        [1, third],
      ]),
    ).rejects.toEqual(breach(2, 'witness'));
  });

  test('replacing the witnesses needs the approval of the old ones', async () => {
    const log = await append(await create(WEBVH, witnesses(1, second)), first, witnesses(1, third));
    await expect(
      check(log, [
        [1, second],
        [2, third],
      ]),
    ).rejects.toEqual(breach(2, 'witness'));
    await expect(check(log, [[2, second]])).resolves.toBeUndefined();
  });

  test('didwebvh-ts resolves our logs, through rotation and pre-rotation', async () => {
    // Loaded under NODE_ENV=test, the library writes each log into the working directory.
    process.env.NODE_ENV = 'development';
    const { resolveDIDFromLog } = await import('didwebvh-ts');
    const rotated = await append(await create(WEBVH), first, {
      updateKeys: [keyOf(second)],
      nextKeyHashes: [hashOf(third)],
    });
    const log = await append(rotated, third, { updateKeys: [keyOf(third)], nextKeyHashes: [] });
    const verifier = {
      verify: async (signature, message, x) =>
        verify(
          null,
          message,
          importPublicJwk({ kty: 'OKP', crv: 'Ed25519', x: Buffer.from(x).toString('base64url') }, 'it'),
          signature,
        ),
    };
    const { did, meta } = await resolveDIDFromLog(
      log.split('\n').map((line) => JSON.parse(line)),
      { verifier },
    );
    expect([did, meta.versionId, meta.error]).toEqual([stateOf(log).did, stateOf(log).versionId, undefined]);
  });
});
