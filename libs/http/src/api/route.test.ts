import { resolve } from 'node:path';
import { anyObject, describedAs, fields, isoTime } from '@svc-trust/validation';
import ts from 'typescript';
import * as z from 'zod';
import { openApiOf } from './openapi';
import { PAGING } from './paging';

const declared = (declaration) => ({
  id: 'make',
  method: 'post',
  path: '/things/:id',
  summary: 'Make',
  answers: {},
  ...declaration,
});
const documentOf = (...routes) =>
  openApiOf({ title: 'Things', description: '', routes: routes.map(declared) });

describe('the OpenAPI document of a declaration', () => {
  test('shows the members of fields(), also behind refinements and transforms', () => {
    const part = fields({ at: isoTime, data: describedAs(z.unknown(), anyObject).optional() });
    const body = fields({
      parts: z.array(part.refine(() => true)),
      size: z.int().min(1).optional().meta({ default: 3 }),
    });
    expect(documentOf({ body: body.meta({ id: 'Thing' }) }).components.schemas.Thing).toEqual({
      type: 'object',
      required: ['parts'],
      properties: {
        size: { type: 'integer', minimum: 1, default: 3 },
        parts: {
          type: 'array',
          items: {
            type: 'object',
            required: ['at'],
            properties: {
              at: { type: 'string', format: 'date-time' },
              data: { $ref: '#/components/schemas/JsonObject' },
            },
          },
        },
      },
    });
  });

  test('lists the parameters of the path, the query and the headers', () => {
    const { parameters } = documentOf({ query: PAGING, headers: { DPoP: z.string() } }).paths['/things/{id}']
      .post;
    expect(parameters.map((one) => [one.in, one.name, one.required])).toEqual([
      ['path', 'id', true],
      ['query', 'page', undefined],
      ['query', 'size', undefined],
      ['header', 'DPoP', undefined],
    ]);
  });

  test('refuses one name for two schemas', () => {
    const [one, other] = [z.string(), z.int()].map((schema) => ({ body: schema.meta({ id: 'Twin' }) }));
    expect(() => documentOf(one, other)).toThrow('two different schemas are named Twin');
  });
});

test('the compiler takes only the declared answers and inputs', () => {
  const handlers = {
    right: 'answer(200, { name: (await body()).name, size: (await query()).size ?? 0 })',
    'a missing member': "answer(200, { name: '' })",
    'a member too many': "answer(200, { name: '', size: 1, secret: '' })",
    'a wrong type': "answer(200, { name: '', size: '1' })",
    'another status': "answer(201, { name: '', size: 1 })",
    'another media type': "answerText(200, 'text/html', '')",
    'no answer': 'undefined',
    'an unknown field': 'answer(200, { name: (await body()).title, size: 1 })',
    'an unknown parameter': "answer(200, { name: '', size: (await query()).limit })",
  };
  const lines = [
    ...Object.values(handlers).map(
      (handler) =>
        `route(declaration(), async (_: unknown, { body, query, answer, answerText }) => ${handler});`,
    ),
    `import * as z from 'zod';
     import { PAGING } from './paging';
     import { route } from './route';
     function declaration() {
       const answers = { 200: { description: '', body: z.object({ name: z.string(), size: z.int() }) } };
       const body = z.object({ name: z.string() });
       return { id: '', method: 'post' as const, path: '', summary: '', query: PAGING, body, answers };
     }`,
  ];
  const { options } = ts.parseJsonConfigFileContent(
    ts.readConfigFile('tsconfig.json', ts.sys.readFile).config,
    ts.sys,
    resolve('.'),
  );
  const path = resolve('libs/http/src/api/sample.ts');
  const host = { ...ts.createCompilerHost(options) };
  const { getSourceFile } = host;
  host.getSourceFile = (name, version) =>
    name === path ? ts.createSourceFile(name, lines.join('\n'), version) : getSourceFile(name, version);
  const program = ts.createProgram(
    [path],
    { ...options, noUnusedParameters: false, noUnusedLocals: false },
    host,
  );
  const refused = program
    .getSemanticDiagnostics(program.getSourceFile(path))
    .map(({ file, start }) => Object.keys(handlers)[file.getLineAndCharacterOfPosition(start).line]);
  expect([...new Set(refused)]).toEqual(Object.keys(handlers).slice(1));
});
