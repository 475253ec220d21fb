import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from '@jest/globals';
import { parseJwt, signJwt } from '@svc-trust/crypto';
import {
  bind,
  createOffer,
  dcql,
  ForeignIssuer,
  Mutator,
  startVerification,
  tally,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';
import { portalRequests } from './portal-requests';
import { recorded } from './recorded';
import { startServices } from './services';
import { tour, tourSignIn } from './tour';

// A longer search: FUZZ_SEED=2 FUZZ_RUNS=500 npm test -- fuzz
const [SEED, RUNS] = [Number(process.env.FUZZ_SEED ?? 1), Number(process.env.FUZZ_RUNS ?? 20)];
const HEADERS = [
  'accept',
  'authorization',
  'content-type',
  'content-encoding',
  'cookie',
  'dpop',
  'idempotency-key',
  'if-match',
  'if-none-match',
  'oauth-client-attestation',
  'oauth-client-attestation-pop',
  'origin',
  'svc-api-version',
  'svc-acting-for',
  'traceparent',
  'x-forwarded-for',
  'x-request-id',
];

// It also fails this file if a service crashes.
const stack = useStack();
const [receiver, foreign] = [useMockServer(), useMockServer()];
let services;
beforeAll(async () => {
  services = await startServices(stack, foreign);
});

const escaped = (part) => encodeURIComponent(part.toWellFormed());

function damageForm(mutator, form) {
  const pairs = [...new URLSearchParams(form)];
  const [index, change] = [mutator.below(pairs.length), mutator.below(8)];
  const [name, value] = pairs[index] ?? ['page', '0'];
  if (change === 0) return mutator.text(form);
  pairs.splice(index, change === 1 ? 0 : 1, [change === 2 ? `${name}[a]` : name, mutator.text(value)]);
  return pairs.map((pair) => pair.map(escaped).join('=')).join('&');
}

function damage(mutator, { url, method, headers, body }) {
  const { origin, pathname, search } = new URL(url);
  const request = { origin, method, headers: { ...headers }, body, path: pathname, query: search.slice(1) };
  const part = mutator.pick(['path', 'query', 'header', ...(body ? Array(7).fill('body') : [])]);
  if (part === 'path') {
    const segments = pathname.split('/');
    const index = segments.findLastIndex((segment) => segment.length >= 20 && /\d/.test(segment));
    const changed = mutator.text(decodeURIComponent(segments.at(index)));
    request.path = segments.with(index, mutator.pick([escaped(changed), changed])).join('/');
  } else if (part === 'query') request.query = damageForm(mutator, request.query);
  else if (part === 'header') {
    const name = mutator.pick([...Object.keys(headers), mutator.pick(HEADERS)]);
    request.headers[name] = mutator.text(headers[name] ?? 'a').replace(/[^ -~\xa0-\xff]/g, '\xff');
  } else
    request.body = /urlencoded/.test(headers['content-type'])
      ? damageForm(mutator, body)
      : mutator.text(body);
  return request;
}

/** Through node:http, which sends a broken path as it is. A hang is an error. */
async function send({ origin, path, query, method, headers, body }) {
  const target = `${path}${query ? `?${query}` : ''}`.replace(/[^!-~]/g, '%20');
  const outgoing = httpRequest(origin, {
    path: target,
    method,
    headers,
    signal: AbortSignal.timeout(20_000),
  });
  const [answer] = await once(outgoing.end(body || undefined), 'response');
  return { status: answer.statusCode, text: await text(answer) };
}

async function fuzz(mutator, sound, runs, findings) {
  // The demo's OpenID provider is no part of the product.
  if (sound.url.startsWith(services.issuer.settings.OIDC_ISSUER_URL)) return;
  for (let run = 0; run < runs; run++) {
    const request = damage(mutator, sound);
    // A webhook must not go to an address that the damage has made up.
    if (
      sound.body.includes(receiver.url) &&
      /http/.test(request.body) &&
      !request.body.includes(`${receiver.url}/`)
    )
      continue;
    const answer = await send(request).catch((error) => ({ status: 'no answer', text: error.message }));
    findings.statuses.push(answer.status);
    if (!(answer.status < 500)) findings.faults.push({ request, answer });
  }
}

function expectSound({ faults, statuses }, ...seen) {
  expect(faults.slice(0, 3)).toEqual([]);
  expect(Object.keys(tally(statuses))).toEqual(expect.arrayContaining(seen));
}

test('no damaged request to any route of the APIs gets 500, or hangs', async () => {
  const [mutator, findings] = [new Mutator(SEED), { statuses: [], faults: [] }];
  const exchanges = await recorded(() => tour(stack, services, receiver));
  for (const { request } of exchanges) await fuzz(mutator, request, request.body ? RUNS : RUNS / 5, findings);
  expectSound(findings, '200', '201', '400', '401', '404');
}, 900_000);

test('nor does a damaged request for a credential, while its token is good', async () => {
  const [mutator, findings] = [new Mutator(SEED), { statuses: [], faults: [] }];
  for (let run = 0; run < RUNS; run++) {
    const { deeplink } = await createOffer(services.issuer);
    // A damaged copy goes first. If it is sound enough to win, the real one is refused.
    await recorded(
      () =>
        collect(deeplink, { dpop: run % 2 === 0, encrypt: run % 3 === 0 }).catch((error) =>
          expect(error.status).toBeLessThan(500),
        ),
      (request) =>
        request.body &&
        fuzz(mutator, request, request.url.endsWith('credential') ? 8 : run % 4 === 0 ? 2 : 0, findings),
    );
  }
  expectSound(findings, '400');
}, 900_000);

test('nor does a damaged step of a sign-in with attestations, while that is under way', async () => {
  const [mutator, findings] = [new Mutator(SEED), { statuses: [], faults: [] }];
  for (let run = 0; run < RUNS / 2; run++)
    await recorded(
      () => tourSignIn(services.issuer).catch((error) => expect(error.status ?? 400).toBeLessThan(500)),
      (request) =>
        request.url.endsWith(['par', 'token', 'credential'][run % 3]) && fuzz(mutator, request, 8, findings),
    );
  expectSound(findings, '400');
}, 900_000);

test('nor does a damaged submission to a pending verification, even one that its issuer has signed', async () => {
  const [mutator, findings] = [new Mutator(SEED), { statuses: [], faults: [] }];
  const issuer = await ForeignIssuer.on(foreign);
  const sound = await issuer.issue({ claims: { given_name: 'Sample', places: [{ name: 'Bern' }], age: 30 } });
  const { header, payload } = parseJwt(sound.jwt, 'the credential');
  const verifier = { management: services['verifier-management'], wallet: services['verifier-oid4vp'] };
  const definition = {
    id: 'd',
    input_descriptors: [
      { id: 'id', constraints: { fields: [{ path: ['$..given_name'], filter: { pattern: 'S' } }] } },
    ],
  };
  const map = { id: 's', definition_id: 'd', descriptor_map: [{ id: 'id', format: 'vc+sd-jwt', path: '$' }] };
  for (let run = 0; run < 8 * RUNS; run++) {
    const query = run % 3 === 0 ? { presentation_definition: definition } : { dcql_query: dcql() };
    const { request, submit } = await startVerification(verifier, {
      accepted_issuer_dids: [issuer.did],
      ...query,
    });
    const isSigned = run % 2 === 0;
    const jwt = isSigned ? await signJwt(header, mutator.value(payload), issuer.keys.assert) : sound.jwt;
    const token = await bind({ ...sound, jwt }, request);
    const fields = query.dcql_query
      ? { vp_token: { id: [token] } }
      : { vp_token: token, presentation_submission: map };
    const sent = isSigned ? fields : Object(mutator.value(fields));
    const { status, text: answer } = await submit(sent);
    findings.statuses.push(status);
    if (status >= 500) findings.faults.push({ sent, answer });
  }
  expectSound(findings, '200', '400');
}, 900_000);

test("nor does a damaged request to any of the portal's pages and forms", async () => {
  const [mutator, findings] = [new Mutator(SEED), { statuses: [], faults: [] }];
  const portal = await stack.portal({ TRUST_LIST_URL: services['trust-list'].url, LOG_LEVEL: 'debug' });
  const { routes } = JSON.parse(
    portal
      .log()
      .split('\n')
      .find((line) => line.includes('"routes"')),
  );
  for (const request of await portalRequests(portal, routes, services['registry-authoring']))
    await fuzz(mutator, request, request.body ? RUNS / 2 : RUNS / 5, findings);
  expectSound(findings, '200', '303', '400', '404');
}, 900_000);
