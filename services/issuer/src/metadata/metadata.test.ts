import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { importPublicJwk, isSignedBy, parseJwt } from '@svc-trust/crypto';
import { parse } from '@svc-trust/settings';
import {
  createOffer,
  expectRefusal,
  offerBody,
  OFFERS,
  PERSON,
  publishedJwk,
  scratchDirectory,
  scratchFile,
  useStack,
} from '@svc-trust/testing';
import { collect, IssuanceSession, readOffer } from '@svc-trust/wallet';
import { resolveMetadata } from './metadata';
import { metadataFile } from './metadata-file';
import { metadataWithDocuments } from './mounted-documents';

const EXTERNAL_URL = 'https://issuer.example';
const TYPE = { format: 'dc+sd-jwt', vct: 'pass-v1' };
const HASH = `sha256-${createHash('sha256').digest('base64')}`;
const fileWith = (type, top) => ({
  credential_configurations_supported: { 'demo-id': { ...TYPE, ...type } },
  ...top,
});

function load(location, environment = {}) {
  const { ENCRYPTION_REQUIRED: _parsed, ...variables } = environment;
  const settings = {
    EXTERNAL_URL,
    ISSUER_ID: 'did:web:issuer.example',
    ISSUER_PROFILE: 'svc',
    ENCRYPTION_REQUIRED: false,
    ...environment,
  };
  const metadata = resolveMetadata({
    ...settings,
    METADATA_CONFIG_FILE: metadataWithDocuments(location, { EXTERNAL_URL, ...variables }),
  });
  const document = JSON.parse(JSON.stringify(metadata.document));
  return { ...metadata, document, published: document.credential_configurations_supported['demo-id'] };
}
const read = (type, top, environment) => load(scratchFile(fileWith(type, top)), environment);

describe('the file', () => {
  test.each(['tools/stack/demo/issuer-metadata.json', 'docs/examples/issuer-metadata.jsonc'])(
    '%s has no warnings',
    (path) => {
      expect(load(path).warnings).toEqual([]);
    },
  );

  test('is found behind file:, in each of its spellings', () => {
    const path = scratchFile(fileWith(), 'my file.json');
    for (const location of [
      `file:${path}`,
      pathToFileURL(path).href,
      'file:docs/examples/issuer-metadata.jsonc',
    ])
      expect(load(location).types.has('demo-id')).toBe(true);
  });

  test.each([
    ['it does not exist', () => 'file:/no/such.json'],
    ['it is a folder', () => scratchDirectory()],
    ['not two slashes', () => 'file://data/metadata.json'],
    ['only a path on this machine', () => 'classpath:metadata.json'],
  ])('that cannot be read has its cause named: %s', (cause, location) => {
    expect(() => load(location())).toThrow(cause);
  });

  test('has its placeholders filled, as text, also with nothing', () => {
    const environment = {
      APPLICATION_TEMPLATEREPLACEMENT_MY_STAGE: 'a"$&\\',
      APPLICATION_TEMPLATEREPLACEMENT_SUFFIX: '',
    };
    const { published } = read(
      { vct: '${external-url} ${EXTERNAL_URL} ${my-stage}${suffix}' },
      {},
      environment,
    );
    expect(published.vct).toBe(`${EXTERNAL_URL} ${EXTERNAL_URL} a"$&\\`);
  });

  test('stops at each placeholder that has no value, but not at one in a comment', () => {
    const text = `// \${remark}\n${JSON.stringify(fileWith({ vct: '${stage}pass', display: [{ name: '${name}' }] }))}`;
    expect(() => load(scratchFile(text))).toThrow(
      /^the placeholder \$\{stage\} in line 2 has no value; set APPLICATION_TEMPLATEREPLACEMENT_STAGE.*\$\{name\}/,
    );
  });

  test('stops where it demands key attestation outside a proof type', () => {
    expect(() => read({ key_attestations_required: {} })).toThrow('put it into proof_types_supported');
  });

  test('names a member that stands twice, also once its placeholder is filled', () => {
    const type = JSON.stringify({ ...TYPE, display: [{ name: '"vct": {' }] });
    const path = scratchFile(
      `{"credential_configurations_supported": {"\${stage}a": ${type}, "a": ${type}}}`,
    );
    const warnings = [];
    parse.jsonFile(metadataFile)(path, { APPLICATION_TEMPLATEREPLACEMENT_STAGE: '' }, (text) =>
      warnings.push(text),
    );
    expect(warnings).toEqual(['"a" stands twice in one object, and only the last counts']);
  });

  test('takes null for absent', () => {
    const type = {
      proof_types_supported: {
        jwt: { proof_signing_alg_values_supported: null, key_attestations_required: null },
      },
      display: [{ name: 'Pass', locale: null, logo: null }],
      claims: null,
    };
    const { warnings, published } = read(type, { authorization_servers: null, notification_endpoint: null });
    expect([warnings, published.credential_metadata]).toEqual([[], { display: [{ name: 'Pass' }] }]);
  });
});

describe('the forms of the drafts are published in the 1.0 form', () => {
  const label = [{ name: 'Pupil', locale: 'en' }];

  test('a map of claims, in its order, and the display beside it', () => {
    const claims = {
      mark: { mandatory: false },
      pupil: { mandatory: true, value_type: 'string', display: label },
    };
    const { published, types, warnings } = read({
      claims,
      order: ['pupil', 'mark'],
      display: [{ name: 'Pass' }],
    });
    expect(published.credential_metadata).toEqual({
      display: [{ name: 'Pass' }],
      claims: [
        { path: ['pupil'], mandatory: true, display: label },
        { path: ['mark'], mandatory: false },
      ],
    });
    expect([published.claims, types.get('demo-id').mandatoryClaims]).toEqual([undefined, [['pupil']]]);
    expect(warnings).toEqual([expect.stringMatching(/demo-id.claims: \["value_type"\] .* no effect/)]);
  });

  test.each([
    [
      'nested maps',
      { claims: { a: { b: { mandatory: true } }, c: [{ d: { mandatory: true } }] } },
      [
        ['a', 'b'],
        ['c', null, 'd'],
      ],
    ],
    [
      'maps in the list, and paths in the map',
      {
        claims: { a: { path: ['x', 'a'], mandatory: true } },
        credential_metadata: { claims: [{ b: { path: ['b'], mandatory: true } }] },
      },
      [['b'], ['x', 'a']],
    ],
    ['a list beside the format', { claims: [{ path: ['a'], mandatory: 'true' }] }, [['a']]],
    [
      'a credential_definition',
      { credential_definition: { credentialSubject: { a: { mandatory: true } } } },
      [['a']],
    ],
    [
      'paths as text',
      {
        credential_metadata: {
          claims: ['a', '$.b.c', ['$.d[*]']].map((path) => ({ path, mandatory: true })),
        },
      },
      [['a'], ['b', 'c'], ['d', null]],
    ],
    [
      'both places at once',
      {
        claims: { a: { mandatory: true }, b: { mandatory: true } },
        credential_metadata: { claims: [{ path: ['a'], mandatory: false }] },
      },
      [['a'], ['b']],
    ],
  ])('%s', (_, type, mandatory) => {
    const { published, types } = read(type);
    expect(types.get('demo-id').mandatoryClaims).toEqual(mandatory);
    expect(
      published.credential_metadata.claims.filter((claim) => claim.mandatory).map(({ path }) => path),
    ).toEqual(mandatory);
  });

  test('the labels of one claim are gathered, also one that is not in a list', () => {
    const french = { name: 'Élève', locale: 'fr' };
    const credential_metadata = { claims: [{ path: ['pupil'], display: label }] };
    const { published } = read({ credential_metadata, claims: { pupil: { display: french } } });
    expect(published.credential_metadata.claims).toEqual([{ path: ['pupil'], display: [...label, french] }]);
  });

  test('a misspelt mandatory in a map is named', () => {
    expect(() => read({ claims: { a: { mandatry: true } } })).toThrow('claims.a.mandatry: unknown field');
  });
});

describe('a member that is not honoured is named in a warning', () => {
  const proofs = (algorithms) => ({
    proof_types_supported: { jwt: { proof_signing_alg_values_supported: algorithms } },
  });
  const own = `${EXTERNAL_URL}/oid4vci/vct/pass`;

  test.each([
    [
      'credential_endpoint: "https://old.example/credential" is replaced',
      { credential_endpoint: 'https://old.example/credential' },
    ],
    ['authorization_servers: it is not published', { authorization_servers: ['https://idp.example'] }],
    ['batch_size: it is lowered to the limit of 100', { batch_credential_issuance: { batch_size: 500 } }],
    [
      'credential_request_encryption.jwks: it is replaced',
      { credential_request_encryption: { jwks: { keys: [] } } },
    ],
    [
      'alg_values_supported: ["RSA-OAEP"] is not supported',
      { credential_response_encryption: { alg_values_supported: ['RSA-OAEP'] } },
    ],
    [
      'profile_version: it is published as it is, but has no effect',
      { profile_version: 'swiss-profile-issuance:1.0.0' },
    ],
    [
      'identity_trust_statement: it is published as it is, and not renewed',
      { credential_issuer_identity_trust_statement: 'ey' },
    ],
    ['display[0].locale: "de_CH" is no language tag', { display: [{ name: 'A', locale: 'de_CH' }] }],
    ['proof_types_supported: it names no jwt proof', { version: '1.0' }],
    ['authorization_server: it is published as it is', { authorization_server: 'https://idp.example' }],
  ])('%s', (warning, top) => {
    expect(read({}, top).warnings).toEqual([expect.stringContaining(warning)]);
  });

  test.each([
    ['scope: it is published as it is', { scope: 'pass' }],
    ['vct_metadata_url: it is published as it is', { vct_metadata_url: 'a' }],
    [
      '["Ed25519"] is not supported',
      { ...proofs(['ES256']), credential_signing_alg_values_supported: ['Ed25519'] },
    ],
    ['["ES384"] is not supported, so wallets are shown only ["Ed25519"]', proofs(['ES384', 'Ed25519'])],
    ['["cose_key"] is not supported', { cryptographic_binding_methods_supported: ['cose_key', 'jwk'] }],
    ['di_vp: this proof type is not supported', { proof_types_supported: { jwt: {}, di_vp: {} } }],
    ['names no jwt proof', { proof_types_supported: {} }],
    ['no offer can give the claim ["status"]', { claims: { status: { mandatory: true } } }],
    ['order: no claim is described as ["a"]', { order: ['a'] }],
    ['"abc" is not of the form sha256-', { 'vct#integrity': 'abc' }],
    ['there is no vct_metadata_uri', { 'vct_metadata_uri#integrity': HASH }],
    ['wallets that check it will refuse', { vct_metadata_uri: own, 'vct_metadata_uri#integrity': HASH }],
  ])('%s', (warning, type) => {
    expect(read(type).warnings).toEqual([expect.stringContaining(warning)]);
  });

  test('and wallets are shown only what the issuer does', () => {
    const { document, published } = read(
      { ...proofs(['ES384', 'ES256']), credential_signing_alg_values_supported: ['ES256', 'Ed25519'] },
      { authorization_servers: ['https://idp.example'], batch_credential_issuance: { batch_size: 500 } },
    );
    expect(published).toMatchObject({
      ...proofs(['ES256']),
      credential_signing_alg_values_supported: ['ES256'],
    });
    expect([document.authorization_servers, document.batch_credential_issuance]).toEqual([
      undefined,
      { batch_size: 100 },
    ]);
  });

  test('ENCRYPTION_REQUIRED wins over the file', () => {
    const top = { credential_response_encryption: { encryption_required: false } };
    expect(read({}, top, { ENCRYPTION_REQUIRED: true })).toMatchObject({
      responseEncryption: { encryption_required: true },
      warnings: [expect.stringContaining('ENCRYPTION_REQUIRED is on')],
    });
  });
});

describe('a running issuer', () => {
  const stack = useStack();
  const LINKS = { vct_metadata_uri: 'https://types.example/pass', 'vct_metadata_uri#integrity': HASH };
  const VERSIONS = { vct_version: '2', vct_subtype: 'junior', vct_subtype_version: '1.1' };
  let issuer;
  beforeAll(async () => {
    const type = {
      ...LINKS,
      ...VERSIONS,
      aka_vcts: ['pass'],
      scope: 'pass',
      claims: { given_name: { mandatory: true } },
    };
    issuer = await stack.issuer({ METADATA_CONFIG_FILE: `file:${scratchFile(fileWith(type))}` });
  });
  const issued = async (changes) =>
    (await collect((await createOffer(issuer, changes)).deeplink))[0].credential;
  const metadata = async () => (await issuer.api.get('/.well-known/openid-credential-issuer')).body;

  test('logs the warnings at its start, and demands what a map calls mandatory', async () => {
    expect(issuer.log()).toMatch(
      /"level":"warn".*METADATA_CONFIG_FILE: \S+demo-id.scope|demo-id.scope.*"level":"warn"/,
    );
    const answer = await issuer.api.post(OFFERS).send(offerBody({ credential_subject_data: { a: 1 } }));
    expectRefusal(answer, 400, 'invalid_request', 'mandatory claims given_name');
  });

  test("puts the type's links into the credential in the clear, and its versions as disclosures", async () => {
    const { sdJwt, claims } = await issued();
    expect(sdJwt.jwt.payload).toMatchObject({ ...LINKS, aka_vcts: ['pass'] });
    expect([claims, sdJwt.jwt.payload.vct_version]).toEqual([expect.objectContaining(VERSIONS), undefined]);
  });

  test("takes an offer's links over the type's, and never pairs a link with another's hash", async () => {
    const credential_metadata = { 'vct#integrity': HASH, vct_metadata_uri: 'https://types.example/other' };
    const { payload } = (await issued({ credential_metadata })).sdJwt.jwt;
    expect([payload, payload['vct_metadata_uri#integrity']]).toEqual([
      expect.objectContaining(credential_metadata),
      undefined,
    ]);
  });

  test("a subject's claim of the same name stands alone, with a warning", async () => {
    const credential_subject_data = { ...PERSON, vct_version: '3', vct_metadata_uri: 'mine' };
    const { body } = await issuer.api.post(OFFERS).send(offerBody({ credential_subject_data }));
    expect(body.warnings.join()).toMatch(
      /data.vct_version: it takes the place of "2".*data.vct_metadata_uri/,
    );
    expect((await collect(body.offer_deeplink))[0].credential.claims).toMatchObject(credential_subject_data);
  });

  test.each(['oauth-authorization-server', 'openid-configuration'])(
    'signs %s for a wallet that asks for a JWT',
    async (name) => {
      const url = `${issuer.url}/.well-known/${name}`;
      const [plain, signed] = [
        await fetch(url),
        await fetch(url, { headers: { accept: 'application/jwt' } }),
      ];
      expect([signed.headers.get('content-type'), signed.headers.get('vary')]).toEqual([
        'application/jwt',
        expect.stringContaining('Accept'),
      ]);
      const jwt = parseJwt(await signed.text(), 'it');
      expect(jwt).toMatchObject({
        header: { typ: 'openidvci-issuer-metadata+jwt' },
        payload: {
          ...(await plain.json()),
          iss: issuer.identity.did,
          sub: issuer.url,
          iat: expect.any(Number),
        },
      });
      expect(isSignedBy(jwt, importPublicJwk(await publishedJwk(jwt.header.kid), 'it'))).toBe(true);
    },
  );

  test.each([
    ['credential_request_encryption', 'credential_response_encryption', 'an encrypted request'],
    ['credential_response_encryption', 'credential_request_encryption', 'credential_response_encryption'],
  ])("publishes and enforces the file's %s", async (demanded, other, cause) => {
    const rules = { encryption_required: true, enc_values_supported: ['A128GCM'] };
    await issuer.restart({ METADATA_CONFIG_FILE: scratchFile(fileWith({}, { [demanded]: rules })) });
    expect(await metadata()).toMatchObject({ [demanded]: rules, [other]: { encryption_required: false } });
    const link = async () => (await createOffer(issuer)).deeplink;
    await expect(collect(await link(), { encrypt: false })).rejects.toThrow(`this issuer requires ${cause}`);
    expect(await collect(await link())).toHaveLength(1);

    const offer = await readOffer(await link());
    offer.metadata[demanded].enc_values_supported = ['A256GCM'];
    const session = await IssuanceSession.start(offer);
    await expect(session.request(offer.metadata.credential_endpoint, {})).rejects.toThrow(
      'must use the enc A128GCM',
    );
  });
});
