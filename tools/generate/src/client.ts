// Writes the client's types and methods from the OpenAPI documents, so that the two cannot part.
import type { JsonObject } from '@svc-trust/encoding';
import type { OpenApi, OpenApiContent, OpenApiOperation } from '@svc-trust/http';
import { compile } from 'json-schema-to-typescript';

const BANNER = '// `npm run generate` writes this file from the OpenAPI documents.';

const CLIENTS: { name: string; service: string; takes: (path: string, tag: string) => boolean }[] = [
  { name: 'verifier', service: 'verifier-management', takes: () => true },
  { name: 'issuer', service: 'issuer', takes: (_path, tag) => tag === 'Management' },
  { name: 'trustList', service: 'trust-list', takes: () => true },
  { name: 'webhooks', service: 'webhook-dispatcher', takes: () => true },
  { name: 'operator', service: 'registry-authoring', takes: (_path, tag) => tag === 'Management' },
  { name: 'authoring', service: 'registry-authoring', takes: (_path, tag) => tag === 'Authoring' },
];

// Their 200 is a dry run, and says nothing of publishing.
const STARTS_JOB = ['changeStatuses'];

export async function clientTypes(documents: Record<string, OpenApi>): Promise<string> {
  const schemas: Record<string, JsonObject> = {};
  for (const { service } of CLIENTS) {
    for (const [name, schema] of Object.entries(documents[service]?.components.schemas ?? {})) {
      if (JSON.stringify(schemas[name] ?? schema) !== JSON.stringify(schema))
        throw new Error(`two services have different schemas named ${name}`);
      schemas[name] = schema;
    }
  }
  const definitions: unknown = JSON.parse(
    JSON.stringify(schemas).replaceAll('#/components/schemas/', '#/$defs/'),
  );
  const text = await compile({ type: 'object', $defs: definitions as object }, 'Root', {
    bannerComment: '',
    additionalProperties: false,
    unreachableDefinitions: true,
    ignoreMinAndMaxItems: true,
  });
  // The library's notes on who refers to what, and the root that only holds the definitions, help nobody.
  const bare = text
    .replace(/( \*\n)? \* This interface was referenced by.*\n \* via the .*\n/g, '')
    .replace(/ *\* @m(in|ax)Items.*\n/g, '')
    .replace(/ *\/\*\*\n( *\*\n)* *\*\/\n/g, '')
    .replace(/\/\*\*\n *\* (.*)\n( *\*\n)? *\*\//g, '/** $1 */')
    .replace('export interface Root {}\n', '');
  return `${BANNER}\n\n${bare}`;
}

function typeOf({ $ref, type, enum: values }: JsonObject): string {
  if (typeof $ref === 'string') return `Types.${$ref.replace(/^.*\//, '')}`;
  if (Array.isArray(values)) return values.map((value) => JSON.stringify(value)).join(' | ');
  return type === 'integer' ? 'number' : String(type);
}

const firstOf = (content: OpenApiContent = {}): [string, { schema: JsonObject }] | undefined =>
  Object.entries(content)[0];

function methodOf(path: string, method: string, operation: OpenApiOperation): string {
  const { operationId, summary, parameters, requestBody, responses } = operation;
  const query = parameters.filter((parameter) => parameter.in === 'query');
  const queryType = query.map(
    ({ name, required, schema }) => `${name}${required ? '' : '?'}: ${typeOf(schema)}`,
  );
  const [mediaType, body] = firstOf(requestBody?.content) ?? [];
  const [answerType, answer] = firstOf(Object.values(responses)[0]?.content) ?? [];
  const publishes =
    ('200' in responses || '201' in responses) && '202' in responses && !STARTS_JOB.includes(operationId);
  const result = `${answer ? typeOf(answer.schema) : 'void'}${publishes ? ' & Publication' : ''}`;
  const inputs = [
    ...parameters.filter((parameter) => parameter.in === 'path').map(({ name }) => `${name}: string`),
    body && `body: ${typeOf(body.schema)}`,
    query.length > 0 &&
      `query${query.some(({ required }) => required) ? '' : '?'}: { ${queryType.join('; ')} }`,
    'options?: CallOptions',
  ];
  const request = [
    body && 'body',
    mediaType && mediaType !== 'application/json' && `mediaType: '${mediaType}'`,
    query.length > 0 && 'query',
    answerType !== 'application/json' && `answer: '${answerType ? 'text' : 'nothing'}'`,
    publishes && 'publishes: true',
    'options',
  ];
  const target = `path\`${path.replaceAll('{', '${')}\``;
  return `/** ${summary}. */
    ${operationId}: (${inputs.filter(Boolean).join(', ')}): Promise<${result}> =>
      call('${method.toUpperCase()}', ${target}, { ${request.filter(Boolean).join(', ')} }),`;
}

export function clientOperations(documents: Record<string, OpenApi>): string {
  const factories = CLIENTS.map(({ name, service, takes }) => {
    const methods = Object.entries(documents[service]?.paths ?? {}).flatMap(([path, operations]) =>
      Object.entries(operations)
        .filter(([, { tags }]) => takes(path, tags[0]))
        .map(([method, operation]) => methodOf(path, method, operation)),
    );
    return `export const ${name}Operations = (call: Call) => ({\n${methods.join('\n')}\n});`;
  });
  return `${BANNER}
    /* eslint-disable @typescript-eslint/explicit-function-return-type -- the methods are the type */
    import { type Call, type CallOptions, path, type Publication } from '../connection';
    import type * as Types from './types';

    ${factories.join('\n\n')}`;
}
