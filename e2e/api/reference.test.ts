import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { CORE_SERVICES } from '@svc-trust/stack';
import { useMockServer, useStack } from '@svc-trust/testing';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { recorded } from './recorded';
import { startServices } from './services';
import { tour } from './tour';

export const documentOf = (service) => JSON.parse(readFileSync(`services/${service}/openapi.json`, 'utf8'));

export const operationsOf = (document) =>
  Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
    })),
  );

const stack = useStack();
const receiver = useMockServer();
let services, exchanges;

beforeAll(async () => {
  services = await startServices(stack);
  exchanges = await recorded(() => tour(stack, services, receiver));
});

/** The published schemas allow further members, so that answers can grow. Here, one that is not described fails. */
function validatorFor({ components }) {
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
  const closed = (schema) =>
    JSON.parse(JSON.stringify(schema), (name, value) =>
      name !== 'properties' && value?.properties ? { additionalProperties: false, ...value } : value,
    );
  const [validators, shared] = [new Map(), closed(components)];
  return (schema, value) => {
    if (!validators.has(schema))
      validators.set(schema, ajv.compile({ ...closed(schema), components: shared }));
    const validate = validators.get(schema);
    return validate(value)
      ? []
      : validate.errors.map(
          ({ instancePath, message, params }) => `${instancePath} ${message} ${JSON.stringify(params)}`,
        );
  };
}

const valueOf = (mediaType, text) => {
  if (mediaType === 'application/json') return JSON.parse(text);
  return mediaType === 'application/x-www-form-urlencoded'
    ? Object.fromEntries(new URLSearchParams(text))
    : text;
};

describe.each(CORE_SERVICES.filter((service) => service !== 'partner-portal'))('%s', (service) => {
  const document = documentOf(service);
  const operations = operationsOf(document);

  test('serves its document, and a page for it', async () => {
    const { api } = services[service];
    expect((await api.get('/openapi.json')).body).toEqual({ ...document, openapi: '3.1.0' });
    const assets = [...(await api.get('/docs')).text.matchAll(/"(\/docs\/[^"]+)"/g)].map(([, path]) => path);
    expect(await Promise.all(assets.map(async (path) => (await api.get(path)).status))).toEqual([
      200, 200, 200,
    ]);
  });

  test('describes exactly the routes that it has', () => {
    const { routes } = JSON.parse(
      services[service]
        .log()
        .split('\n')
        .find((line) => line.includes('"routes"')),
    );
    const served = routes
      .filter((route) => !/^OPTIONS |^GET \/(docs|openapi\.json)/.test(route))
      .map((route) => route.replace(/:(\w+)/g, '{$1}'));
    expect(operations.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(served.sort());
  });

  test('takes and gives what the document says, in every operation', () => {
    const faultsIn = validatorFor(document);
    const [faults, succeeded] = [[], new Set()];
    for (const { request, status, mediaType, text } of exchanges) {
      const { origin, pathname, searchParams } = new URL(request.url);
      if (origin !== services[service].url) continue;
      const { operationId, parameters, requestBody, responses } = operations.find(
        ({ method, path }) =>
          method === request.method && new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`).test(pathname),
      );
      if (status < 400) succeeded.add(operationId);
      const check = (what, content, type, body) => {
        const found = content?.[type]
          ? faultsIn(content[type].schema, valueOf(type, body))
          : [`${type} is not described`];
        faults.push(...found.map((fault) => `${operationId}, ${what}: ${fault}`));
      };
      const answer = responses[status >= 400 ? 'default' : status];
      if (!answer) faults.push(`${operationId}: ${status} is not described`);
      if (text) check('answer', answer?.content, mediaType, text);
      if (request.body)
        check('request', requestBody?.content, request.headers['content-type'].split(';')[0], request.body);
      faults.push(...[...searchParams.keys()].filter((key) => !parameters.some(({ name }) => name === key)));
    }
    expect(faults).toEqual([]);
    expect(operations.map(({ operationId }) => operationId).filter((id) => !succeeded.has(id))).toEqual([]);
  });
});

test('webhooks are as the document says', () => {
  const faultsIn = validatorFor(documentOf('webhook-dispatcher'));
  const [schema, events] = [
    { $ref: '#/components/schemas/WebhookEvent' },
    receiver.requests.map(({ body }) => JSON.parse(body)),
  ];
  expect(events.length).toBeGreaterThan(0);
  expect(events.flatMap((event) => faultsIn(schema, event))).toEqual([]);
});
