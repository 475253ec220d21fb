import { createHash, sign } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  createKeySigner,
  encodeEd25519Multikey,
  exportPublicJwk,
  generatePrivateKey,
  signJwt,
} from '@svc-trust/crypto';
import { buildDocument } from '@svc-trust/did';
import { encodeBase64urlJson } from '@svc-trust/encoding';
import {
  bind,
  dcql,
  digestOf,
  disclosureOf,
  expectVerdict,
  ForeignIssuer,
  newSigner,
  nowSec,
  scratchFile,
  startVerification,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { signTrustStatement } from '@svc-trust/trust';
import { calculateJwkThumbprint } from 'jose';

const stack = useStack();
const server = useMockServer();
let verifier, issuer;
beforeAll(async () => {
  const formats = {
    'dc+sd-jwt': { 'sd-jwt_alg_values': ['ES256', 'EdDSA'], 'kb-jwt_alg_values': ['ES256', 'EdDSA'] },
  };
  verifier = await stack.verifier({
    OPENID_CLIENT_METADATA_FILE: scratchFile({ vp_formats_supported: formats }),
  });
  issuer = await ForeignIssuer.on(server);
});

async function present(credential, { binding, ...body } = {}) {
  const { request, submit, read } = await startVerification(verifier, {
    accepted_issuer_dids: [issuer.did],
    dcql_query: body.presentation_definition ? undefined : dcql(),
    ...body,
  });
  const token = await bind(await credential, request, binding);
  const descriptor_map = [{ id: 'id', format: 'vc+sd-jwt', path: '$' }];
  const answer = await submit(
    request.dcql_query
      ? { vp_token: { id: [token] } }
      : { vp_token: token, presentation_submission: { id: 's', descriptor_map } },
  );
  return { answer, result: await read() };
}

const didJwkOf = ({ publicKey }, more) =>
  `did:jwk:${encodeBase64urlJson({ ...exportPublicJwk(publicKey), ...more })}`;
const didKeyOf = ({ publicKey }) => `did:key:${encodeEd25519Multikey(publicKey)}`;

/** Trust by an anchor that lets the issuer issue these types. */
async function vouchedFor(...types) {
  const anchor = await ForeignIssuer.on(server);
  const statements = [];
  for (const canIssue of types) {
    const statement = {
      format: 'vc+sd-jwt',
      type: 'TrustStatementIssuanceV1',
      subject: issuer.did,
      claims: { canIssue },
    };
    statements.push(
      await signTrustStatement(
        { ...statement, issuedAt: new Date(), status: await anchor.newEntry() },
        anchor.signerFor(),
      ),
    );
  }
  server.routes.set(
    `${anchor.path}/api/v1/truststatements/${encodeURIComponent(issuer.did)}`,
    JSON.stringify(statements),
  );
  return {
    accepted_issuer_dids: [],
    trust_anchors: [{ did: anchor.did, trust_registry_uri: server.url + anchor.path }],
  };
}

describe('how the issuer is named', () => {
  const withoutIss = (changes, by = issuer) => by.issue({ ...changes, payload: { iss: undefined } });

  test("without iss, the kid's DID is the issuer for trust, queries, the status list and the result", async () => {
    const dcql_query = dcql({
      claims: [{ path: ['iss'], values: [issuer.did] }],
      trusted_authorities: [{ type: 'did', values: [issuer.did] }],
    });
    const { result } = await present(withoutIss(), { dcql_query });
    expect(result).toMatchObject({
      state: 'SUCCESS',
      wallet_response: { credential_subject_data: { id: [{ iss: issuer.did }] } },
    });
    expectVerdict(await present(withoutIss(), await vouchedFor('test-v1')), null);
    expectVerdict(await present(withoutIss({ status: 1 })), 'credential_revoked');
  });

  test("a stranger's kid is not trusted, causes no fetch, and a trusted kid needs its key", async () => {
    const stranger = await ForeignIssuer.on(server);
    expectVerdict(await present(withoutIss({}, stranger)), 'issuer_not_accepted', stranger.did);
    expectVerdict(
      await present(withoutIss({ header: { kid: `${issuer.did}#assert` } }, stranger)),
      'credential_invalid',
      'signature',
    );
    expect(server.requestsTo(stranger.path)).toEqual([]);
  });

  test('an iss that contradicts the kid fails, though both are trusted', async () => {
    const other = await ForeignIssuer.on(server);
    const trust = { accepted_issuer_dids: [issuer.did, other.did] };
    expectVerdict(
      await present(issuer.issue({ payload: { iss: other.did } }), trust),
      'credential_invalid',
      'is not a key of',
    );
  });

  test.each([
    ['does not start with a DID', { kid: '#assert' }],
    ['x5c[0] is not a sound X.509 certificate', { kid: undefined, x5c: ['MII'] }],
  ])('with neither, the refusal says: %s', async (cause, header) => {
    expectVerdict(await present(withoutIss({ header })), 'malformed_credential', cause);
  });

  test('a did:jwk, a did:key and a did:web can be issuers', async () => {
    const [ec, ed] = [newSigner(), newSigner('EdDSA')];
    const web = `did:web:localhost%3A${new URL(server.url).port}:school`;
    const document = buildDocument(web, {
      authentication: [],
      assertionMethod: [{ name: 'k', key: ec.publicKey }],
    });
    server.routes
      .set('/school/did.json', JSON.stringify(document))
      .set('/copy/did.json', JSON.stringify(document));
    const check = (kid, signer) =>
      present(issuer.issue({ header: { kid }, payload: { iss: undefined, status: undefined }, signer }), {
        accepted_issuer_dids: [kid.split('#')[0]],
      });
    for (const [kid, signer] of [
      [`${didJwkOf(ec)}#0`, ec],
      [`${didKeyOf(ed)}#${didKeyOf(ed).slice(8)}`, ed],
      [`${web}#k`, ec],
    ]) {
      expectVerdict(await check(kid, signer), null);
      expectVerdict(await check(kid, newSigner(signer.algorithm)), 'credential_invalid', 'signature');
    }
    expectVerdict(
      await check(`${web.replace('school', 'copy')}#k`, ec),
      'public_key_of_issuer_unresolvable',
      'is that of',
    );
  });

  test('a typ is a media type', async () => {
    const binding = { header: { typ: 'application/KB+JWT' } };
    expectVerdict(
      await present(issuer.issue({ header: { typ: 'application/dc+sd-jwt' } }), { binding }),
      null,
    );
  });
});

describe("how the holder's key is named", () => {
  const showing = ({ publicKey }) => ({ jwk: exportPublicJwk(publicKey) });
  const thumbprintOf = ({ publicKey }) => calculateJwkThumbprint(exportPublicJwk(publicKey));

  test.each([
    ['a did:jwk URL', 'ES256', (holder) => ({ kid: `${didJwkOf(holder)}#0` })],
    ['a bare did:jwk', 'ES256', (holder) => ({ kid: didJwkOf(holder) })],
    ['a did:key URL', 'EdDSA', (holder) => ({ kid: `${didKeyOf(holder)}#${didKeyOf(holder).slice(8)}` })],
    ['a jkt', 'ES256', async (holder) => ({ jkt: await thumbprintOf(holder) })],
    ['a thumbprint as kid', 'EdDSA', async (holder) => ({ kid: await thumbprintOf(holder) })],
    [
      'a key of a DID that must be resolved',
      'ES256',
      async (holder) => {
        const person = await ForeignIssuer.on(server);
        person.keys.auth = holder;
        await person.updateDid();
        return { kid: `${person.did}#auth` };
      },
    ],
    [
      'a key of a set at jku',
      'ES256',
      (holder) => {
        const keys = [newSigner(), holder].map((key, index) => ({ ...showing(key).jwk, kid: `k${index}` }));
        server.routes.set('/holder-keys', JSON.stringify({ keys }));
        return { jku: `${server.url}/holder-keys`, kid: 'k1' };
      },
    ],
  ])('%s binds that key, and no other', async (_, algorithm, cnfOf) => {
    const [holder, thief] = [newSigner(algorithm), newSigner(algorithm)];
    const credential = await issuer.issue({ holder, payload: { cnf: await cnfOf(holder) } });
    expectVerdict(await present(credential, { binding: { header: showing(holder) } }), null);
    const stolen = { signer: thief, header: { ...showing(thief), kid: `${didJwkOf(thief)}#0` } };
    expectVerdict(await present(credential, { binding: stolen }), 'holder_binding_mismatch');
  });

  test.each([
    ['but no jwk, kid, jku or jkt', () => ({ jwe: 'ey' })],
    ['is no DID URL', () => ({ kid: 'key-1' })],
    ['none of the methods', () => ({ kid: 'did:example:a#1' })],
    ['which has ["#0"', (holder) => ({ kid: `${didJwkOf(holder)}#1` })],
    ['for encryption only', (holder) => ({ kid: `${didJwkOf(holder, { use: 'enc' })}#0` })],
  ])('a cnf that gives no key is refused: %s', async (cause, cnfOf) => {
    const holder = newSigner();
    expectVerdict(
      await present(issuer.issue({ holder, payload: { cnf: cnfOf(holder) } })),
      'holder_binding_mismatch',
      cause,
    );
  });

  test('an address in the cnf of a forged credential is not fetched', async () => {
    const forged = issuer.issue({ signer: newSigner(), payload: { cnf: { jku: `${server.url}/lure` } } });
    expectVerdict(await present(forged), 'credential_invalid');
    expect(server.requestsTo('/lure')).toEqual([]);
  });
});

describe('a derived type', () => {
  const typed = (vct, ...aka_vcts) => issuer.issue({ payload: { vct, aka_vcts } });
  const asking = (...vct_values) => ({ dcql_query: dcql({ meta: { vct_values } }) });

  test('answers a query for a type in its aka_vcts, and for no other', async () => {
    expectVerdict(await present(typed('pid:ch', 'pid'), asking('pid')), null);
    expectVerdict(
      await present(typed('pid:ch', 'pid'), asking('passport')),
      'invalid_presentation_submission',
      'vct "pid:ch"',
    );
  });

  test.each([
    ['must not be a disclosure', { claims: { given_name: 'A', aka_vcts: ['pid'] } }],
    ['must be an array of strings', { payload: { aka_vcts: 'pid' } }],
  ])('aka_vcts %s', async (cause, changes) => {
    expectVerdict(await present(issuer.issue(changes), asking('pid')), 'malformed_credential', cause);
  });

  test.each([
    [['pid'], ['pid:ch', 'pid'], ['pid'], null],
    [['library'], ['library', 'passport'], ['library', 'passport'], null],
    [['library'], ['library', 'passport'], ['passport'], 'issuer_not_accepted'],
    [['library'], ['passport', 'library'], ['library', 'passport'], 'issuer_not_accepted'],
    [['library'], ['card', 'library', 'passport'], ['library', 'passport'], 'issuer_not_accepted'],
  ])(
    'with a licence for %j, the types %j under a query for %j give %s',
    async (licensed, types, asked, code) => {
      const outcome = await present(typed(...types), {
        ...(await vouchedFor(...licensed)),
        ...asking(...asked),
      });
      expectVerdict(outcome, code, 'canIssue "passport"');
    },
  );

  test.each([
    [['vct'], ['passport', 'library']],
    [
      ['aka_vcts', null],
      ['library', 'passport'],
    ],
  ])('a type that is asked for as the value at %j needs a licence too', async (path, types) => {
    const dcql_query = dcql({ meta: { vct_values: ['library'] }, claims: [{ path, values: ['passport'] }] });
    const outcome = await present(typed(...types), { ...(await vouchedFor('library')), dcql_query });
    expectVerdict(outcome, 'issuer_not_accepted', 'canIssue "passport"');
  });

  test("a definition's filter on aka_vcts needs a licence for the type that it asks for", async () => {
    const fields = [{ path: ['$.vct', '$.aka_vcts[*]'], filter: { const: 'passport' } }];
    const presentation_definition = { input_descriptors: [{ id: 'id', constraints: { fields } }] };
    const check = async (licensed) =>
      present(typed('library', 'passport'), { ...(await vouchedFor(licensed)), presentation_definition });
    expectVerdict(await check('library'), 'issuer_not_accepted', 'canIssue "passport"');
    expectVerdict(await check('passport'), null);
  });
});

describe('a refusal names the real cause', () => {
  // It has padding in base64, and a "+" there.
  const json = '["salt","given_name","Sam>>"]';
  const sound = Buffer.from(json).toString('base64url');
  const hashOf = (text) => createHash('sha256').update(text);
  const key = generatePrivateKey('ES256');
  const inDer = { ...createKeySigner(key), sign: (data) => sign('sha256', data, key) };

  test.each(
    [
      ['malformed_credential', '"=" padding', { disclosures: [`${sound}=`] }],
      ['malformed_credential', 'plain base64', { disclosures: ['Wy+/'] }],
      ['malformed_credential', 'a line break', { disclosures: [`${sound.slice(0, 8)}\n${sound.slice(8)}`] }],
      [
        'malformed_credential',
        'digest is in hex',
        { disclosures: [sound], payload: { _sd: [hashOf(sound).digest('hex')] } },
      ],
      [
        'malformed_credential',
        'digest has "=" padding',
        { disclosures: [sound], payload: { _sd: [`${digestOf(sound)}=`] } },
      ],
      [
        'malformed_credential',
        'of the disclosure with "=" padding',
        { disclosures: [sound], payload: { _sd: [digestOf(`${sound}=`)] } },
      ],
      [
        'malformed_credential',
        'of the decoded JSON',
        { disclosures: [sound], payload: { _sd: [digestOf(json)] } },
      ],
      [
        'malformed_credential',
        'object or array around it',
        { disclosures: [disclosureOf('a', 1)], payload: { _sd: [] } },
      ],
      ['credential_invalid', 'is in DER', { signer: inDer }],
      ['credential_invalid', 'the key is for EdDSA', { header: { kid: '#ed' } }],
      ['jwt_premature', 'milliseconds', { payload: { iat: Date.now() } }],
      ['holder_binding_mismatch', 'is in DER', { holder: inDer }],
      ['holder_binding_mismatch', 'milliseconds', {}, { payload: { iat: Date.now() } }],
      ['holder_binding_mismatch', '"=" padding', {}, { payload: { sd_hash: `${digestOf('')}=` } }],
    ].map(([code, cause, changes, binding]) => [code, cause, changes, binding]),
  )('%s: %s', async (code, cause, changes, binding) => {
    expectVerdict(await present(issuer.issue(changes), { binding }), code, cause);
  });

  test("an aud with the other profile's prefix, and an sd_hash without the last tilde", async () => {
    const credential = await issuer.issue();
    for (const [cause, payload] of [
      ['needs another profile', { aud: `decentralized_identifier:${verifier.identity.did}` }],
      [
        'leaves out the last "~"',
        { sd_hash: digestOf([credential.jwt, ...credential.disclosures].join('~')) },
      ],
    ])
      expectVerdict(await present(credential, { binding: { payload } }), 'holder_binding_mismatch', cause);
  });

  test('a status list in gzip', async () => {
    const own = await ForeignIssuer.on(server);
    const { kid, signer } = own.signerFor();
    const status_list = { bits: 1, lst: gzipSync(Buffer.alloc(9)).toString('base64url') };
    server.routes.set(
      `${own.path}/list`,
      await signJwt({ typ: 'statuslist+jwt', kid }, { sub: own.listUrl, iat: nowSec(), status_list }, signer),
    );
    expectVerdict(
      await present(own.issue(), { accepted_issuer_dids: [own.did] }),
      'unresolvable_status_list',
      'is gzip',
    );
  });
});

describe('a status list that has moved', () => {
  async function movedIssuer(hops, lastLocation = 'moved') {
    const own = await ForeignIssuer.on(server);
    const redirect = () => {
      server.routes.set(`${own.path}/moved`, server.routes.get(`${own.path}/list`));
      for (let hop = 0; hop < hops; hop++) {
        const location = hop === hops - 1 ? lastLocation : `hop${hop + 1}`;
        server.routes.set(`${own.path}/${hop ? `hop${hop}` : 'list'}`, (_, res) =>
          res.writeHead(307, { location }).end(),
        );
      }
    };
    const credential = await own.issue();
    redirect();
    return { own, redirect, check: () => present(credential, { accepted_issuer_dids: [own.did] }) };
  }

  test('is followed through three redirects, and a revocation there bites at once', async () => {
    const { own, redirect, check } = await movedIssuer(3);
    expectVerdict(await check(), null);
    await own.setStatus(0, 1);
    redirect();
    expectVerdict(await check(), 'credential_revoked');
  });

  test.each([
    ['limit of 3 redirects', 4, undefined],
    ['redirects to "http://list.example/a": only https', 1, 'http://list.example/a'],
  ])('is refused: %s', async (cause, hops, location) => {
    expectVerdict(await (await movedIssuer(hops, location)).check(), 'unresolvable_status_list', cause);
  });

  test('a DID log is not followed', async () => {
    const own = await ForeignIssuer.on(server);
    server.routes.set(`${own.path}/did.jsonl`, (_, res) => res.writeHead(302, { location: 'moved' }).end());
    expectVerdict(
      await present(own.issue(), { accepted_issuer_dids: [own.did] }),
      'public_key_of_issuer_unresolvable',
      'redirects are not followed',
    );
  });
});
