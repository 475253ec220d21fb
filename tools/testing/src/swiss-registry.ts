// A stand-in for the Swiss government's registry, written from its published API. It has no ETags and no route for a
// single entry, and it takes an older status list over a newer one.
import { randomUUID } from 'node:crypto';
import { inflateSync } from 'node:zlib';
import { beforeAll } from '@jest/globals';
import { decodeProtectedHeader, jwtVerify } from 'jose';
import { ForeignIssuer } from './foreign-issuer';
import { useMockServer } from './mock-server';
import { foreignStatement, V2 } from './statements';

const DOCUMENT_MEMBERS = ['id', 'profile_version', 'authentication', 'assertionMethod', 'verificationMethod'];

const problem = (status, errorCode, message, ...additionalDetails) => [
  status,
  { errorCode, message, additionalDetails },
];
const check = (condition, detail) => {
  if (!condition) throw new Error(detail);
};

class SwissRegistry {
  partnerId = randomUUID();
  customer = { key: 'the-customer-key', secret: 'the-customer-secret' };
  /** By id. */
  logs = new Map();
  lists = new Map();
  submissions = new Map();
  /** The tokens of its trust registry, by the path that serves them. */
  statements = new Map();
  /** Requests to routes that it does not have. */
  strays = [];
  /** A test may replace it, to hold up or refuse an upload that has passed the checks. */
  beforeUpload = () => undefined;
  publishes = true;
  #accessTokens = new Set();
  #refreshTokens = new Set();

  #routes = [
    ['POST', /^\/token$/, (request) => this.#grant(request)],
    [
      'GET',
      /^\/api\/v1\/did\/([\w-]+)\/did.jsonl$/,
      (_, id) => [this.logs.has(id) ? 200 : 404, this.logs.get(id)],
    ],
    [
      'GET',
      /^\/api\/v1\/statuslist\/([\w-]+).jwt$/,
      (_, id) => [this.lists.get(id) ? 200 : 425, this.lists.get(id)],
    ],
    ['GET', /^\/api\/v2\/(?!status)([^?]+)/, (_, path) => this.#serveStatement(decodeURIComponent(path))],
    ...[
      [
        'PUT',
        /^\/api\/v1\/identifier\/.*\/identifier-entries\/([\w-]+)$/,
        ({ body }, id) => this.#takeLog(id, body),
      ],
      ['POST', /^\/api\/v1\/status\/.*\/status-list-entries\/$/, () => this.#createList()],
      ['GET', /^\/api\/v1\/status\/.*\/status-list-entries\/(\?.*)?$/, () => [200, { content: [] }]],
      [
        'PUT',
        /^\/api\/v2\/status\/.*\/status-list-entries\/([\w-]+)$/,
        (request, id) => this.#takeList(id, request),
      ],
      ['POST', /^\/api\/v1\/trust\/vqps-submissions$/, ({ body }) => this.#takeQuery(JSON.parse(body))],
      ['GET', /^\/api\/v1\/trust\/vqps-submissions\/([\w-]+)$/, (_, id) => this.#showQuery(id)],
    ].map(([method, path, handle]) => [
      method,
      path,
      (request, id) =>
        this.#accessTokens.has(request.headers.authorization?.slice('Bearer '.length))
          ? handle(request, id)
          : [401, { code: '900901', message: 'Invalid Credentials' }],
    ]),
  ];

  async serveOn(server) {
    this.url = server.url;
    [this.anchor, this.queryAnchor] = [await ForeignIssuer.on(server), await ForeignIssuer.on(server)];
    server.routes.set('*', async (request, res) => {
      const [, path, handle] =
        this.#routes.find(([method, pattern]) => method === request.method && pattern.test(request.path)) ??
        [];
      if (!handle) this.strays.push(`${request.method} ${request.path}`);
      const [status, body = ''] = (await handle?.(request, path.exec(request.path)[1])) ?? [405];
      res.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
    });
  }

  /** As its portal shows them. */
  newTokens() {
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    this.#accessTokens.add(access_token);
    this.#refreshTokens.add(refresh_token);
    return { access_token, refresh_token };
  }

  endAccessTokens() {
    this.#accessTokens.clear();
  }

  #grant({ body }) {
    const form = new URLSearchParams(body);
    const isGranted =
      form.get('client_id') === this.customer.key &&
      form.get('client_secret') === this.customer.secret &&
      (form.get('grant_type') === 'client_credentials' ||
        this.#refreshTokens.delete(form.get('refresh_token')));
    return isGranted ? [200, this.newTokens()] : [400, { error: 'invalid_grant' }];
  }

  #takeLog(id, log) {
    const entries = log.trim().split('\n').map(JSON.parse);
    const fits = ({ state }) =>
      state?.id.startsWith('did:webvh:') &&
      state.profile_version === 'swiss-profile-anchor:1.0.0' &&
      Object.keys(state).every((member) => DOCUMENT_MEMBERS.includes(member));
    if (!entries.every(fits) || !log.startsWith(this.logs.get(id) ?? ''))
      return problem(400, 'identifier_validation_failed', 'The DID log is invalid.');
    this.logs.set(id, log);
    return [200];
  }

  #createList() {
    const id = randomUUID();
    this.lists.set(id, undefined);
    return [200, { id, statusRegistryUrl: `${this.url}/api/v1/statuslist/${id}.jwt` }];
  }

  async #takeList(id, { headers, body: token }) {
    if (headers['content-type'] !== 'application/statuslist+jwt') return [415];
    try {
      const { kid, profile_version: version } = decodeProtectedHeader(token);
      const { state } = JSON.parse(
        this.logs
          .get(/([\w-]+)#/.exec(kid)[1])
          .trim()
          .split('\n')
          .at(-1),
      );
      const { publicKeyJwk } = state.verificationMethod.find((method) => method.id === kid);
      const { payload } = await jwtVerify(token, publicKeyJwk, {
        typ: 'statuslist+jwt',
        requiredClaims: ['sub', 'iat', 'exp'],
      });
      check(version === 'swiss-profile-vc:1.0.0', 'profile_version');
      check(Object.keys(payload.status_list).sort().join() === 'bits,lst', 'status_list');
      check(token.length > 200 && token.length < 204_800, 'size');
      inflateSync(Buffer.from(payload.status_list.lst, 'base64url'), { maxOutputLength: 204_800 });
    } catch (error) {
      return problem(400, 'status_list_validation_failed', 'The status list is invalid.', error.message);
    }
    const refusal = await this.beforeUpload(token);
    if (refusal) return problem(...refusal);
    this.lists.set(id, token);
    return [200];
  }

  #serveStatement(path) {
    const found = this.statements.get(path);
    if (!path.endsWith('/')) return [found ? 200 : 404, found];
    return [
      200,
      {
        content: found ?? [],
        page: { size: 20, number: 0, totalPages: 1, totalElements: found?.length ?? 0 },
      },
    ];
  }

  #takeQuery(fields) {
    if (typeof fields.waitForPublication !== 'boolean' || fields.scope === 'taken')
      return problem(400, 'data_invalid', 'The submission is invalid.', 'scope is in use');
    const id = randomUUID();
    this.submissions.set(id, fields);
    return [201, { id, status: 'ACCEPTED' }];
  }

  async #showQuery(id) {
    if (!this.publishes) return [200, { id, status: 'ACCEPTED' }];
    const { sub, scope, query } = this.submissions.get(id);
    const statement = V2.query(query, { request: { type: 'DCQL', scope, query } });
    const jwt = await foreignStatement(this.queryAnchor, statement, sub);
    return [200, { id, status: 'PUBLICATION_SUCCEEDED', publicationResult: { jwt } }];
  }
}

export function useSwissRegistry() {
  const [server, registry] = [useMockServer(), new SwissRegistry()];
  beforeAll(() => registry.serveOn(server));
  return registry;
}
