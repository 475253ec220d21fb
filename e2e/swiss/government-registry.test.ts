// Our issuer, verifier and didtoolbox as clients of a stand-in for the Swiss government's registry.
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { issuerSettings, verifierSettings } from '@svc-trust/client';
import {
  bind,
  createOffer,
  createStatusList,
  dcql,
  describeVectors,
  encryptFor,
  eventually,
  expectRefusal,
  ForeignIssuer,
  foreignStatement,
  imageProgram,
  newSigner,
  nowSec,
  publishedStatusesOf,
  PURPOSE,
  runProgram,
  scratchDirectory,
  sleep,
  startVerification,
  times,
  useMockServer,
  useStack,
  useSwissRegistry,
  V2,
  VERIFICATIONS,
} from '@svc-trust/testing';
import { collect, present, readRequest } from '@svc-trust/wallet';

const [stack, registry, server] = [useStack(), useSwissRegistry(), useMockServer()];
const [entryId, cwd] = [randomUUID(), scratchDirectory()];
const toolbox = await imageProgram('didtoolbox');
const didtoolbox = (...args) => runProgram(process.execPath, [toolbox, ...args], { cwd }).stdout;
let firstLog, identity, issuers, verifier, list;

const uploadLog = async (body) =>
  (
    await fetch(
      `${registry.url}/api/v1/identifier/business-entities/${registry.partnerId}/identifier-entries/${entryId}`,
      {
        method: 'PUT',
        headers: { authorization: `Bearer ${registry.newTokens().access_token}` },
        body,
      },
    )
  ).status;
const vouch = async (did, options, by = registry.anchor) =>
  registry.statements.set(
    `identity-trust-statement/${did}`,
    await foreignStatement(by, V2.identity(), did, options),
  );

beforeAll(async () => {
  firstLog = didtoolbox('create', '--profile', 'swiss', '-u', `${registry.url}/api/v1/did/${entryId}`);
  expect(await uploadLog(firstLog)).toBe(200);
  const key = (name) => readFileSync(join(cwd, '.didtoolbox', name), 'utf8');
  const { customer, partnerId, anchor, queryAnchor } = registry;
  identity = {
    did: JSON.parse(firstLog).state.id,
    partnerId,
    keys: { assertion: key('assert-key-01'), authentication: key('auth-key-01') },
    application: {
      customer_key: customer.key,
      customer_secret: customer.secret,
      bootstrap_refresh_token: registry.newTokens().refresh_token,
    },
  };
  await vouch(identity.did);
  registry.statements.set(
    'protected-issuance-trust-list',
    await foreignStatement(anchor, V2.protectedTypes()),
  );
  registry.statements.set('non-compliance-trust-list', await foreignStatement(anchor, V2.flagged()));

  const trust = { TRUST_REGISTRY_URL: registry.url, TRUST_ANCHOR_DIDS: `${anchor.did},${queryAnchor.did}` };
  const startIssuer = () =>
    stack.start('issuer', (url) => ({
      ...issuerSettings(identity, registry.url, url),
      ...trust,
      ISSUER_PROFILE: 'swiss',
      SVC_STATUS_REGISTRY_TOKEN_URL: `${registry.url}/token`,
    }));
  const settings = {
    ...trust,
    VERIFIER_PROFILE: 'swiss',
    TRUST_AUTHORING_TOKEN_URL: `${registry.url}/token`,
    TRUST_AUTHORING_CUSTOMER_KEY: customer.key,
    TRUST_AUTHORING_CUSTOMER_SECRET: customer.secret,
  };
  [verifier, ...issuers] = await Promise.all([
    stack.verifier(settings, identity),
    startIssuer(),
    startIssuer(),
  ]);
  verifier.replica = await stack.start('verifier-management', () => ({
    ...verifierSettings(identity, verifier.wallet.url).management,
    ...settings,
  }));
  list = await createStatusList(issuers[0]);
});

afterEach(() => {
  registry.beforeUpload = () => undefined;
  expect(registry.strays).toEqual([]);
});

async function issue() {
  const offer = await createOffer(issuers[0], { status_lists: [list.statusRegistryUrl] });
  return { ...offer, held: await collect(offer.deeplink) };
}

const request = (changes) => ({
  trust_anchors: [{ did: registry.anchor.did, trust_registry_uri: registry.url, protocol: '2.0' }],
  dcql_query: dcql(),
  ...changes,
});

describe('a DID log', () => {
  test('with --profile swiss keeps that form when it is updated, and without it is refused there', async () => {
    writeFileSync(join(cwd, 'did.jsonl'), firstLog);
    const other = runProgram(
      process.execPath,
      [toolbox, 'create', '-m', 'did:webvh:1.0', '-u', `${registry.url}/other`],
      {
        cwd: scratchDirectory(),
      },
    );
    expect(await uploadLog(other.stdout)).toBe(400);
    expect(await uploadLog(didtoolbox('update', '-d', 'did.jsonl', '--add-assert', 'assert-key-02'))).toBe(
      200,
    );
    const ended = JSON.parse(didtoolbox('deactivate', '-d', 'did.jsonl').trim().split('\n')[1]);
    expect(ended.state).toEqual({ id: identity.did, profile_version: 'swiss-profile-anchor:1.0.0' });
  });

  describeVectors('did', ({ text }) => {
    test("has the members of the official toolbox's log", () => {
      const shapeOf = (line) =>
        JSON.parse(line, (name, value) =>
          typeof value === 'string' && !/^(method|profile_version|type|proofPurpose)$/.test(name)
            ? 'text'
            : value,
        );
      expect(shapeOf(firstLog)).toEqual(shapeOf(text('webvh-toolbox-2.3.0.jsonl').split('\n')[0]));
    });
  });
});

describe('status lists', () => {
  test('the doctor passes, and a revocation is published through a 409 and an expired token', async () => {
    expect((await issuers[0].run('--doctor')).stdout).toMatch(/ok {4}status API[^]*ok {4}TRUST_REGISTRY_URL/);
    const { patch, held } = await issue();
    let conflicts = 4;
    registry.beforeUpload = () =>
      conflicts-- > 0 && [409, 'data_invalid', 'Row was updated by another transaction'];
    registry.endAccessTokens();
    await patch('REVOKED');
    await eventually(async () => expect(await publishedStatusesOf(held)).toEqual([1]));
  });

  test("a refusal shows the registry's message and details", async () => {
    registry.beforeUpload = () => [
      400,
      'status_list_validation_failed',
      'The list is invalid.',
      'It is too old.',
    ];
    const answer = await issuers[0].api
      .post('/management/api/status-list')
      .send({ maxLength: 8, config: { bits: 1 } });
    expectRefusal(answer, 400, 'registry_refused', 'The list is invalid.; It is too old.');
  });

  test('two replicas upload one at a time, so a slow upload undoes no revocation', async () => {
    const credentials = await times(6, issue);
    let [underWay, most] = [0, 0];
    registry.beforeUpload = async () => {
      most = Math.max(most, ++underWay);
      await sleep(150);
      underWay--;
    };
    await Promise.all(credentials.map(({ patch }, index) => patch('REVOKED', issuers[index % 2])));
    await eventually(async () => expect(await issuers[0].metric('svc_status_changes_unpublished')).toBe(0));
    expect([most, await publishedStatusesOf(credentials.flatMap(({ held }) => held))]).toEqual([
      1,
      Array(6).fill(1),
    ]);
  });

  test('an older token that lands late is noticed and replaced', async () => {
    const { patch, held } = await issue();
    const older = registry.lists.get(list.id);
    await patch('REVOKED').expect(200);
    registry.lists.set(list.id, older);
    await patch('REVOKED');
    await eventually(async () => expect(await publishedStatusesOf(held)).toEqual([1]));
  });
});

describe('trust statements', () => {
  test('a query is submitted once by two replicas, also if it is published late, and a wallet can answer it', async () => {
    const body = request({ verification_purpose: PURPOSE });
    const create = (service) => service.api.post(VERIFICATIONS).send(body).expect(200);
    registry.publishes = false;
    const early = await times(4, (index) => create(index % 2 ? verifier.replica : verifier.management));
    expect(early.map((answer) => answer.body.warnings.join())).toEqual(
      Array(4).fill(expect.stringContaining('no public query statement')),
    );
    registry.publishes = true;
    const {
      created,
      request: sent,
      read,
    } = await eventually(async () => {
      const started = await startVerification(verifier, body);
      expect(started.request.scope).toBe(PURPOSE.scope);
      return started;
    });
    await create(verifier.replica);
    expect([sent.verifier_info.length, [...registry.submissions.values()]]).toEqual([
      2,
      [{ sub: identity.did, ...PURPOSE, query: dcql(), waitForPublication: false }],
    ]);

    const trust = { registryUrl: registry.url, anchor: registry.anchor.did };
    const readAs = (more) =>
      readRequest(created.verification_deeplink, {
        allowInsecureLoopback: true,
        trust: { ...trust, ...more },
      });
    await expect(readAs()).rejects.toThrow('is no trust anchor for it');
    await present(await readAs({ queryAnchor: registry.queryAnchor.did }), (await issue()).held);
    expect((await read()).state).toBe('SUCCESS');
  });

  test("a query that the registry refuses gets 400, with the registry's reason", async () => {
    const body = request({ verification_purpose: { ...PURPOSE, scope: 'taken' } });
    expectRefusal(
      await verifier.management.api.post(VERIFICATIONS).send(body),
      400,
      'invalid_request',
      'scope is in use',
    );
  });

  test('a faulty identity statement vouches for no issuer', async () => {
    const stranger = await ForeignIssuer.on(server);
    const faults = [
      [{ header: { typ: 'swiyu-verification-query-public-statement+jwt' } }, 'its typ'],
      [{ header: { profile_version: 'swiss-profile-trust:2.0.0' } }, 'profile_version'],
      [{ header: { kid: '#assert' } }, 'does not start with a DID'],
      [{ signer: newSigner() }, 'signature does not match'],
      [{ payload: { sub: identity.did } }, 'it is about'],
      [{ payload: { exp: nowSec() - 1 } }, 'expired'],
      [{ payload: { exp: undefined } }, 'iat and exp'],
      [{ payload: { status: undefined } }, 'has no status_list'],
      [{ payload: { status: { status_list: await stranger.newEntry() } } }, 'cannot be used'],
      [{ status: 2 }, 'suspended'],
      [{}, 'is no trust anchor for it', registry.queryAnchor],
    ];
    const verdicts = faults.map(async ([options, , by]) => {
      const foreign = await ForeignIssuer.on(server);
      await vouch(foreign.did, options, by);
      const { request: sent, submit } = await startVerification(verifier, request());
      const fields = { vp_token: { id: [await bind(await foreign.issue(), sent)] } };
      const { error, detail } = (await submit({ response: await encryptFor(sent, fields, 'A256GCM') })).body;
      return `${error} ${detail}`;
    });
    expect(await Promise.all(verdicts)).toEqual(
      faults.map(([, cause]) => expect.stringMatching(new RegExp(`^issuer_not_accepted .*${cause}`))),
    );
  });
});
