// What a program can rely on in a built checkout, as lines of text. A line that goes missing is a break.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';

const read = (root, path) => readFileSync(join(root, path), 'utf8');
const node = (root, ...args) => execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
const servicesIn = (root) => readdirSync(join(root, 'services'));
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

/**
 * Each member of a schema with its types and values. What is optional in an `input` must stay so, and what is
 * required in an output too.
 */
function describeSchema(schema, document, at, isInput) {
  const follow = (reference) =>
    reference
      .split('/')
      .slice(1)
      .reduce((part, name) => part[name], document);
  if (schema.$ref) return describeSchema(follow(schema.$ref), document, at, isInput);
  const below = (inner, step) =>
    inner && inner !== true ? describeSchema(inner, document, at + step, isInput) : [];
  const members = Object.entries(schema.properties ?? {}).flatMap(([name, member]) => {
    const isRequired = schema.required?.includes(name) ?? false;
    const promise = isInput === isRequired ? '' : isRequired ? ' is always there' : ' is optional';
    return [`${at}.${name}`, ...(promise ? [`${at}.${name}${promise}`] : []), ...below(member, `.${name}`)];
  });
  return [
    ...(schema.properties ? [] : [schema.type ?? []].flat().map((type) => `${at}: ${type}`)),
    ...(schema.enum ?? []).map((value) => `${at} = ${JSON.stringify(value)}`),
    ...members,
    ...below(schema.items, '[]'),
    ...below(schema.additionalProperties, '.*'),
    ...[schema.oneOf, schema.anyOf, schema.allOf].flatMap((options = []) =>
      options.flatMap((option) => below(option, '')),
    ),
  ];
}

function routes(root) {
  const documented = servicesIn(root).filter((service) =>
    existsSync(join(root, 'services', service, 'openapi.json')),
  );
  return documented.flatMap((service) => {
    const document = JSON.parse(read(root, `services/${service}/openapi.json`));
    const bodies = (content, at, isInput) =>
      Object.entries(content ?? {}).flatMap(([type, { schema }]) => [
        `${at} ${type}`,
        ...describeSchema(schema, document, `${at} body`, isInput),
      ]);
    return Object.entries({ ...document.paths, ...document.webhooks }).flatMap(([path, item]) =>
      Object.entries(item).flatMap(([method, { parameters = [], requestBody, responses }]) => {
        const at = `${service} ${method.toUpperCase()} ${path}`;
        return [
          at,
          ...parameters
            .filter((parameter) => parameter.in !== 'path')
            .flatMap(({ name, schema, required }) => [
              ...(required ? [] : [`${at} ${name} is optional`]),
              ...describeSchema(schema, document, `${at} ${name}`, true),
            ]),
          // A webhook's request is what we send.
          ...bodies(requestBody?.content, at, path in document.paths),
          ...Object.entries(responses ?? {})
            .filter(([status]) => status !== 'default')
            .flatMap(([status, { content }]) => [
              `${at} ${status}`,
              ...bodies(content, `${at} ${status}`, false),
            ]),
        ];
      }),
    );
  });
}

function settings(root) {
  return servicesIn(root).flatMap((service) =>
    Object.entries(JSON.parse(node(root, `dist/${service}.js`, '--help', '--json'))).flatMap(
      ([name, setting]) => {
        const presence = setting.default === undefined ? ' is optional' : ` defaults to ${setting.default}`;
        return ['', ...(setting.required ? [] : [presence]), ...(setting.secret ? ['_FILE'] : [])].map(
          (fact) => `${service} ${name}${fact}`,
        );
      },
    ),
  );
}

function chartValues(root) {
  const schema = JSON.parse(read(root, 'charts/svc-trust/values.schema.json'));
  const defaults = (value, at) =>
    value?.constructor === Object
      ? Object.entries(value).flatMap(([name, member]) => defaults(member, `${at}.${name}`))
      : [`${at} defaults to ${JSON.stringify(value)}`];
  return [
    ...describeSchema(schema, schema, 'values', true).filter(
      (line) => !/ is optional$|\.settings\.\w+: /.test(line),
    ),
    ...defaults(parse(read(root, 'charts/svc-trust/values.yaml')), 'values'),
  ];
}

function flags(root, words) {
  const [program, ...command] = words;
  const [, options = '', commands = ''] = node(root, `dist/${program}.js`, ...command, '--help').split(
    /^(?:Options|Commands):$/m,
  );
  const at = words.join(' ');
  return [
    at,
    ...options
      .split(/^ {2}(?=-)/m)
      .slice(1)
      .flatMap((option) => {
        const names = /^(?:-[\w-]+(?:, )?)+/.exec(option)[0].split(', ');
        const fallback = matches(option.replace(/\s+/g, ' '), /default: ("[^"]*"|\w+)/g);
        return [...names, ...fallback.map((value) => `${names.at(-1)} defaults to ${value}`)].map(
          (fact) => `${at} ${fact}`,
        );
      }),
    ...matches(commands.split('\n\n')[0], /^ {2}([a-z][\w-]*)/gm)
      .filter((name) => name !== 'help')
      .flatMap((name) => flags(root, [...words, name])),
  ];
}

function clientExports(root) {
  const script = `
    const client = await import('./dist/client.js');
    const options = { url: 'https://h.example', customerKey: 'a', customerSecret: 'b' };
    for (const [name, make] of Object.entries(client)) {
      console.log(name);
      if (name.endsWith('Client')) for (const method of Object.keys(make(options))) console.log(name + '().' + method);
    }`;
  const declarations = readdirSync(join(root, 'dist/client-types'), { recursive: true })
    .filter((path) => /(clients|types|errors|verify-webhook)\.d\.ts$/.test(path))
    .map((path) => read(root, join('dist/client-types', path)));
  return [
    ...node(root, '--input-type=module', '--eval', script).trim().split('\n'),
    ...[
      ...matches(declarations.join('\n'), /^export (?:interface|type) (\w+)/gm),
      ...matches(read(root, 'dist/client-types/index.d.ts'), /^export type \{(.*)\}/gm).flatMap((names) =>
        names.match(/\w+/g),
      ),
    ].map((name) => `type ${name}`),
  ];
}

/** Codes and metrics are not declared in one place, so this says only that the services still hold them, as texts or keys. */
export function namesInServices(root) {
  const bundles = servicesIn(root).map((service) => read(root, `dist/${service}.js`));
  return new Set(matches(bundles.join('\n'), /[" ](\w+)[":]/g));
}

/** The ones that the docs tell programs about. */
function documentedNames(root) {
  const pages = readdirSync(join(root, 'docs')).filter(
    (name) => name.endsWith('.md') && name !== 'settings.md',
  );
  const documented = matches(
    pages.map((name) => read(root, `docs/${name}`)).join('\n'),
    /`([a-z]+(?:_[a-z]+)+|\w+_ERROR_\w+)`/g,
  );
  const bundles = servicesIn(root).map((service) => read(root, `dist/${service}.js`));
  const thrown = matches(
    bundles.join('\n'),
    /(?:ApiError\(\s*\d+,|failAs\(|Refusal\(|refuseAs\()\s*"(\w+)"/g,
  );
  const held = namesInServices(root);
  return [...documented.filter((name) => held.has(name)), ...thrown];
}

const sorted = (lines) => [...new Set(lines)].sort();

export function contractOf(root) {
  return {
    routes: sorted(routes(root)),
    names: sorted(documentedNames(root)),
    settings: sorted(settings(root)),
    chart: sorted(chartValues(root)),
    commands: sorted(['svc-trust', 'didtoolbox'].flatMap((program) => flags(root, [program]))),
    client: sorted(clientExports(root)),
  };
}
