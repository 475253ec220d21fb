// Turns a service's api.yaml into its OpenAPI 3.1 document.
import { readFileSync } from 'node:fs';
import { isArray, isObject, type JsonObject } from '@svc-trust/encoding';
import { parse } from 'yaml';

export type Content = Record<string, { schema: JsonObject }>;

export interface Parameter {
  name: string;
  in: 'path' | 'query' | 'header';
  required?: boolean;
  schema: JsonObject;
}

export interface Operation {
  operationId: string;
  summary: string;
  tags: [string];
  security: JsonObject[];
  parameters: Parameter[];
  requestBody?: { required?: boolean; content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

export interface OpenApi extends JsonObject {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, JsonObject>; securitySchemes: JsonObject };
}

/** `body` names the schema of JSON, and `text` is the media type of a string. */
interface BodyShorthand {
  body?: string;
  text?: string;
}

interface OperationSource extends BodyShorthand, Pick<Operation, 'operationId' | 'summary' | 'requestBody'> {
  security?: JsonObject[];
  parameters?: (Parameter | string)[];
  page?: string;
  responses?: Record<string, Operation['responses'][string] & BodyShorthand>;
}

interface Source {
  info: JsonObject;
  paths: Record<string, Record<string, OperationSource> & { parameters?: Parameter[] }>;
  webhooks?: JsonObject;
  parameters?: Record<string, Parameter>;
  schemas: Record<string, JsonObject>;
  securitySchemes?: JsonObject;
}

const read = (path: string): Source => parse(readFileSync(path, 'utf8'), { merge: true }) as Source;

function contentOf({ body, text }: BodyShorthand): Content | undefined {
  if (body) return { 'application/json': { schema: { $ref: body } } };
  return text ? { [text]: { schema: { type: 'string' } } } : undefined;
}

/** Spells out `$ref: Name` and `required: all`. */
function spellOut(value: unknown): unknown {
  if (isArray(value)) return value.map(spellOut);
  if (!isObject(value)) return value;
  const result = Object.fromEntries(Object.entries(value).map(([name, member]) => [name, spellOut(member)]));
  if (typeof value.$ref === 'string') result.$ref = `#/components/schemas/${value.$ref}`;
  if (value.required === 'all') result.required = Object.keys(value.properties as JsonObject);
  return result;
}

function expandOperation(path: string, source: OperationSource, known: Record<string, Parameter>): Operation {
  const { operationId, summary, page, parameters = [] } = source;
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(
    ([, name = '']): Parameter =>
      known[name] ?? { name, in: 'path', required: true, schema: { type: 'string' } },
  );
  const own = [...parameters, ...(page ? ['page', 'size'] : [])].map((parameter) => {
    const found = typeof parameter === 'string' ? known[parameter] : parameter;
    if (!found) throw new Error(`${operationId} has a parameter that shared-api.yaml lacks`);
    return found;
  });
  const answers: OperationSource['responses'] = {
    ...(page ? { 200: { description: 'A page, newest first', body: `${page}Page` } } : source.responses),
    default: { description: 'A refusal. One with 429 or 503 has Retry-After', body: 'ApiErrorDto' },
  };
  const isManagement = path.startsWith('/management/');
  const content = contentOf(source);
  return {
    operationId,
    summary,
    tags: [isManagement ? 'Management' : source.security?.[0]?.application ? 'Authoring' : 'Public'],
    security: source.security ?? (isManagement ? [{ management: [] }] : []),
    parameters: [...inPath, ...own],
    requestBody: source.requestBody ?? (content && { required: true, content }),
    responses: Object.fromEntries(
      Object.entries(answers).map(([status, answer]) => [
        status,
        { description: answer.description, content: answer.content ?? contentOf(answer) },
      ]),
    ),
  };
}

const pageOf = (item: string): JsonObject => ({
  type: 'object',
  required: 'all',
  properties: { content: { type: 'array', items: { $ref: item } }, page: { $ref: 'PageInfo' } },
});

export function openApiOf(service: string): OpenApi {
  const [shared, own] = [read('tools/generate/shared-api.yaml'), read(`services/${service}/api.yaml`)];
  const schemas = { ...own.schemas };
  const paths: OpenApi['paths'] = {};
  for (const [path, { parameters = [], ...operations }] of Object.entries(own.paths)) {
    const known = {
      ...shared.parameters,
      ...Object.fromEntries(parameters.map((given) => [given.name, given])),
    };
    for (const [method, source] of Object.entries(operations)) {
      (paths[path] ??= {})[method] = expandOperation(path, source, known);
      if (source.page) schemas[`${source.page}Page`] = pageOf(source.page);
    }
  }
  const text = JSON.stringify([paths, schemas]);
  const usedOf = (components: JsonObject = {}): JsonObject =>
    Object.fromEntries(Object.entries(components).filter(([name]) => text.includes(`"${name}"`)));
  return spellOut({
    openapi: '3.1.0',
    // The version of the API, which only grows, and not of the release.
    info: { ...own.info, version: '1' },
    servers: [{ url: '.' }],
    paths,
    webhooks: own.webhooks,
    components: {
      securitySchemes: { ...usedOf(shared.securitySchemes), ...own.securitySchemes },
      schemas: { ...schemas, ...usedOf(shared.schemas) },
    },
  }) as OpenApi;
}
