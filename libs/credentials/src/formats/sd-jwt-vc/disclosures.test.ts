import { describe, expect, test } from '@jest/globals';
import { SDJwtInstance } from '@sd-jwt/core';
import {
  createKeySigner,
  exportPublicJwk,
  generatePrivateKey,
  importPublicJwk,
  isSignedBy,
} from '@svc-trust/crypto';
import { encodeBase64urlJson } from '@svc-trust/encoding';
import {
  describeVectors,
  digestOf,
  disclosureOf,
  SD_JWT_CONFIG,
  signerOf,
  verifierOf,
} from '@svc-trust/testing';
import fc from 'fast-check';
import {
  applyDisclosures,
  checkKeyBinding,
  issueSdJwt,
  joinSdJwt,
  parseSdJwt,
  readCredential,
  selectClaims,
} from '../../index';

const unsigned = (payload, disclosures) =>
  joinSdJwt(`${encodeBase64urlJson({})}.${encodeBase64urlJson(payload)}.`, disclosures);
const apply = (token) => applyDisclosures(parseSdJwt(token));

describeVectors('sd-jwt', ({ json }) => {
  test.each(json('index.json').cases)('$file', ({ file, keyBound, typ }) => {
    const { token, issuerJwk, expectedClaims, nonce, aud, iat } = json(file);
    const sdJwt = parseSdJwt(token);
    expect(isSignedBy(sdJwt.jwt, importPublicJwk(issuerJwk, 'it'))).toBe(true);
    expect(applyDisclosures(sdJwt).claims).toEqual(expectedClaims);
    const policy = { required: keyBound, audience: aud, nonce, algorithms: ['ES256'] };
    expect(
      checkKeyBinding(sdJwt, policy, { now: () => new Date(iat * 1000), clockSkewSec: 0 }).algorithm,
    ).toBe(keyBound ? 'ES256' : undefined);
    if (typ === 'dc+sd-jwt')
      expect(readCredential(token, { algorithms: ['ES256'] }).type).toBe(expectedClaims.vct);
  });
});

describe('RFC 9901 section 7.1 refuses', () => {
  const [member, item] = [disclosureOf('a', 1), disclosureOf(1)];
  const referenced = (disclosure) => [{ _sd: [digestOf(disclosure)] }, [disclosure]];
  const chain = Array.from({ length: 40 }).reduce(
    (made) => [disclosureOf('a', { _sd: [digestOf(made[0])] }), ...made],
    [member],
  );

  test.each([
    ['a disclosure that nothing references', {}, [member], /"a".*not referenced/],
    ['a disclosure sent twice', { _sd: [digestOf(member)] }, [member, member], /sent twice/],
    ['a digest used twice', { _sd: ['x'], inner: { _sd: ['x'] } }, [], /appears twice/],
    ['a digest in an object and an array', { _sd: ['x'], list: [{ '...': 'x' }] }, [], /appears twice/],
    ['an item disclosed as a member', ...referenced(item), /\[salt, name, value\]/],
    ['a member disclosed as an item', { list: [{ '...': digestOf(member) }] }, [member], /\[salt, value\]/],
    ['a name that exists', { a: 0, _sd: [digestOf(member)] }, [member], /repeats a claim/],
    ['the name _sd', ...referenced(disclosureOf('_sd', [])), /reserved/],
    ['the name ...', ...referenced(disclosureOf('...', 'x')), /reserved/],
    ['a disclosure that is no array', ...referenced(encodeBase64urlJson({})), /salted array/],
    ['an empty disclosure', {}, [''], /two "~"/],
    ['_sd that is no array', { _sd: 'x' }, [], /array of strings/],
    ['a weak hash', { _sd_alg: 'md5' }, [], /_sd_alg/],
    [
      'disclosures chained past the nesting limit',
      { _sd: [digestOf(chain[0])] },
      chain,
      /nesting limit of 32/,
    ],
  ])('%s', (_, payload, disclosures, cause) => {
    expect(() => apply(unsigned(payload, disclosures))).toThrow(cause);
  });
});

test('a claim named __proto__ or constructor is data', () => {
  const disclosures = [disclosureOf('__proto__', { admin: true }), disclosureOf('constructor', 1)];
  const { claims } = apply(unsigned({ _sd: disclosures.map(digestOf) }, disclosures));
  expect(JSON.stringify(claims)).toBe('{"__proto__":{"admin":true},"constructor":1}');
  expect(claims.admin).toBeUndefined();
});

test('an array item keeps its index for queries when others are not disclosed', () => {
  const [first, second] = [disclosureOf('DE'), disclosureOf('CH')];
  const { claims, indexedClaims } = apply(
    unsigned({ list: [{ '...': digestOf(first) }, { '...': digestOf(second) }] }, [second]),
  );
  expect(claims.list).toEqual(['CH']);
  expect([0, 1, null].map((step) => selectClaims(indexedClaims, ['list', step]))).toEqual([
    [],
    ['CH'],
    ['CH'],
  ]);
});

describe('random nested claims with random disclosure give the same result here and in @sd-jwt', () => {
  const key = generatePrivateKey('ES256');
  const theirs = new SDJwtInstance({
    ...SD_JWT_CONFIG,
    signer: signerOf(key),
    verifier: verifierOf(exportPublicJwk(key)),
  });
  const name = fc.stringMatching(/^[a-zé]{4,8}$/);
  const { members } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.string({ unit: 'grapheme' }), fc.integer(), fc.boolean(), fc.constant(null)),
      fc.array(tie('value'), { maxLength: 4 }),
      tie('members'),
    ),
    members: fc.dictionary(name, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  }));
  const coins = fc.infiniteStream(fc.boolean());

  async function compare(token, flips) {
    const sdJwt = parseSdJwt(token);
    const { disclosures } = applyDisclosures(sdJwt);
    const withheld = disclosures.filter(() => flips.next().value && flips.next().value);
    const kept = disclosures.filter(
      ({ location }) =>
        !withheld.some((parent) => parent.location.every((step, depth) => step === location[depth])),
    );
    const presented = joinSdJwt(
      sdJwt.issuerToken,
      kept.map(({ encoded }) => encoded),
    );
    expect(apply(presented).claims).toEqual((await theirs.verify(presented)).payload);
  }

  test('when we issue', () =>
    fc.assert(
      fc.asyncProperty(members, coins, async (claims, flips) => {
        const token = await issueSdJwt(
          { typ: 'dc+sd-jwt', plain: {}, disclosable: claims },
          { kid: 'key', signer: createKeySigner(key) },
        );
        expect(apply(token).claims).toEqual(claims);
        expect(
          Object.keys(parseSdJwt(token).jwt.payload).filter((member) => !member.startsWith('_sd')),
        ).toEqual([]);
        await compare(token, flips);
      }),
      { seed: 1, numRuns: 150 },
    ));

  test('when they issue', () =>
    fc.assert(
      fc.asyncProperty(members, coins, async (claims, flips) => {
        const frameOf = (value) => {
          const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
          const inner = keys
            .filter((step) => typeof value[step] === 'object' && value[step])
            .map((step) => [step, frameOf(value[step])]);
          return { ...Object.fromEntries(inner), _sd: keys.filter(() => flips.next().value) };
        };
        await compare(await theirs.issue(claims, frameOf(claims)), flips);
      }),
      { seed: 2, numRuns: 150 },
    ));
});
