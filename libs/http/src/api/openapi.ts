import type { JsonObject } from '@svc-trust/encoding';
import { JsonSchemas } from '@svc-trust/validation';
import * as z from 'zod';
import { apiErrorDto } from '../errors';
import type { Content, Declaration } from './route';
import { uuid } from './schemas';

export interface Api {
  title: string;
  description: string;
  routes: readonly Declaration[];
  /** What the bearer token is, by the name that routes give as `security`. */
  securitySchemes?: Record<string, string>;
  /** Requests that the service sends. */
  webhooks?: Record<string, { summary: string; body: Content; answers: Record<string, string> }>;
}

export type OpenApiContent = Record<string, { schema: JsonObject }>;

export interface OpenApiOperation {
  operationId: string;
  summary: string;
  tags: [string];
  security: JsonObject[];
  parameters: { name: string; in: string; required?: boolean; description?: unknown; schema: JsonObject }[];
  requestBody?: { required: boolean; content?: OpenApiContent };
  responses: Record<string, { description: string; content?: OpenApiContent }>;
}

export interface OpenApi extends JsonObject {
  paths: Record<string, Record<string, OpenApiOperation>>;
  components: { schemas: Record<string, JsonObject>; securitySchemes: JsonObject };
}

const MANAGEMENT_TOKEN =
  'An API key or an OAuth access token, as MANAGEMENT_AUTH says. With `none`, no header is needed.';
const REFUSAL = { description: 'A refusal. One with 429 or 503 has Retry-After', body: apiErrorDto };
const PATH_PARAMETER = /:(\w+)/g;

const mapValues = <From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));

const securityOf = ({ path, security }: Declaration): string | undefined =>
  path.startsWith('/management/') ? 'management' : security;

function contentOf(content: Content | undefined, schemas: JsonSchemas): OpenApiContent | undefined {
  const byType = content instanceof z.ZodType ? { 'application/json': content } : content;
  return byType && mapValues(byType, (schema) => ({ schema: schemas.of(schema) }));
}

function operationOf(route: Declaration, schemas: JsonSchemas): OpenApiOperation {
  const { id, summary, path, params = {}, query = {}, headers = {}, body, answers } = route;
  const inPath = [...path.matchAll(PATH_PARAMETER)].map(
    ([, name = '']) => [name, params[name] ?? (name === 'id' ? uuid : z.string())] as const,
  );
  const places = {
    path: Object.fromEntries(inPath),
    query: mapValues(query, ({ schema }) => schema),
    header: mapValues(headers, (schema) => schema.optional()),
  };
  const security = securityOf(route);
  return {
    operationId: id,
    summary,
    tags: [security === 'management' ? 'Management' : security === 'application' ? 'Authoring' : 'Public'],
    security: security ? [{ [security]: [] }] : [],
    parameters: Object.entries(places).flatMap(([place, parameters]) =>
      Object.entries<z.ZodType>(parameters).map(([name, parameter]) => {
        const { description, ...schema } = schemas.of(parameter);
        const required = !parameter.safeParse(undefined).success || undefined;
        return { name, in: place, required, description, schema };
      }),
    ),
    requestBody: body && { required: true, content: contentOf(body, schemas) },
    responses: mapValues<Declaration['answers'][number], OpenApiOperation['responses'][string]>(
      { ...answers, default: REFUSAL },
      (answer) => ({ description: answer.description, content: contentOf(answer.body, schemas) }),
    ),
  };
}

export function openApiOf({ title, description, routes, securitySchemes, webhooks }: Api): OpenApi {
  const schemas = new JsonSchemas();
  const paths: OpenApi['paths'] = {};
  for (const route of routes)
    (paths[route.path.replace(PATH_PARAMETER, '{$1}')] ??= {})[route.method] = operationOf(route, schemas);
  const isManaged = routes.some((route) => securityOf(route) === 'management');
  return {
    openapi: '3.1.0',
    // The version of the API, which only grows, and not of the release.
    info: { title, description, version: '1' },
    servers: [{ url: '.' }],
    paths,
    webhooks:
      webhooks &&
      mapValues(webhooks, ({ summary, body, answers }) => ({
        post: {
          summary,
          requestBody: { content: contentOf(body, schemas) },
          responses: mapValues(answers, (meaning) => ({ description: meaning })),
        },
      })),
    components: {
      securitySchemes: mapValues(
        { ...(isManaged && { management: MANAGEMENT_TOKEN }), ...securitySchemes },
        (token) => ({ type: 'http', scheme: 'bearer', description: token }),
      ),
      schemas: Object.fromEntries(Object.entries(schemas.named).sort(([a], [b]) => (a < b ? -1 : 1))),
    },
  };
}
