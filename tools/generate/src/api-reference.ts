import type { OpenApi } from '@svc-trust/http';
import { escapeCell, GENERATED, table } from './markdown';

interface Schema {
  $ref?: string;
  type?: string | string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  description?: string;
  default?: unknown;
  maxItems?: number;
  maxLength?: number;
}

const literal = (value: unknown): string =>
  `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

/** Every optional field also takes null, which the page says once. */
const choicesOf = (schema: Schema): Schema[] =>
  (schema.anyOf ?? schema.oneOf)?.filter(({ type }) => type !== 'null').flatMap(choicesOf) ?? [schema];

/** `named` collects the schemas that are linked to, so that each gets a table. */
function typeOf(schema: Schema, named: Set<string>): string {
  const describe = ({ $ref, items, maxItems, maxLength, type = 'any', ...rest }: Schema): string => {
    const name = $ref?.split('/').at(-1);
    if (name) named.add(name);
    if (name) return `[${name}](#${name.toLowerCase()})`;
    if (rest.enum)
      return rest.enum
        .filter((value) => value !== null)
        .map(literal)
        .join(', ');
    if (rest.const !== undefined) return literal(rest.const);
    if (items) return `list of ${maxItems ? `up to ${maxItems} ` : ''}${typeOf(items, named)}`;
    const types = [type].flat().filter((one) => one !== 'null');
    return types.join(' or ') + (maxLength ? ` (up to ${maxLength})` : '');
  };
  return [...new Set(choicesOf(schema).map(describe))].join(' or ');
}

function fieldRows({ properties = {}, required = [] }: Schema, named: Set<string>, prefix = ''): string[][] {
  return Object.entries(properties).flatMap(([name, field]) => {
    const [choice = {}] = choicesOf(field);
    const fallback = field.default ?? choice.default;
    const meaning = [
      required.includes(name) && 'Required.',
      escapeCell(field.description ?? choice.description ?? ''),
      fallback !== undefined && `Default: ${literal(fallback)}.`,
    ];
    return [
      [literal(prefix + name), typeOf(field, named), meaning.filter(Boolean).join(' ')],
      ...fieldRows(choice.items ?? choice, named, `${prefix}${name}${choice.items ? '[]' : ''}.`),
    ];
  });
}

function routeRows({ paths }: OpenApi, named: Set<string>): string[][] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId, summary, parameters, requestBody }]) => {
      const body = Object.values(requestBody?.content ?? {})[0]?.schema as Schema | undefined;
      const takes = [
        ...(body?.$ref ? [typeOf(body, named)] : Object.keys(body?.properties ?? {}).map(literal)),
        ...parameters.flatMap(({ name, in: place }) => (place === 'query' ? literal(`?${name}`) : [])),
      ];
      return [
        literal(`${method.toUpperCase()} ${path}`),
        escapeCell(summary),
        takes.join(', '),
        literal(operationId),
      ];
    }),
  );
}

/** The routes of each service, and then the fields of what they take. */
export function apiReference(documents: Record<string, OpenApi>): string {
  const named = new Set<string>();
  const services = Object.entries(documents).map(
    ([service, document]) =>
      `## ${service}\n\n${table(['Route', 'Does', 'Takes', 'Operation'], routeRows(document, named))}`,
  );
  const schemas = new Map<string, Schema>(
    Object.values(documents).flatMap(({ components }) => Object.entries(components.schemas)),
  );
  const bodies = new Map<string, string>();
  // A Set's iteration also reaches the names that are added on the way.
  for (const name of named) {
    const schema = schemas.get(name) ?? {};
    const rows = fieldRows(schema, named);
    const fields =
      rows.length > 0 ? table(['Field', 'Type', 'Meaning'], rows) : `Its type is ${typeOf(schema, named)}.`;
    bodies.set(name, [`### ${name}`, escapeCell(schema.description ?? ''), fields].join('\n\n'));
  }
  return [
    '# Routes and fields',
    `${GENERATED} from the services' OpenAPI documents, which also describe each answer.\n[The APIs and the client](client.md) says where to find those. The client's methods are named after the operations.\nIn an optional field, \`null\` means the same as leaving it out, with [two exceptions](running.md#errors).`,
    ...services,
    '## Request bodies',
    ...[...bodies.keys()].sort().map((name) => bodies.get(name)),
  ].join('\n\n');
}
