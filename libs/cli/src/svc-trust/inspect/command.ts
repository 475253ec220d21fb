import { existsSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { bodyOf, send } from '@svc-trust/client';
import {
  decodeText,
  FormatError,
  isArray,
  isObject,
  type JsonObject,
  parseJson,
  unquote,
} from '@svc-trust/encoding';
import { explainRequest, inspectDeeplink, type Inspection, inspectToken } from '@svc-trust/wallet';
import { Command } from 'commander';
import { examples, jsonOption, loopbackOption, readFile, reporting } from '../../terminal';
import { checkOnline } from './check-online';

interface Options {
  online?: boolean;
  allowInsecureLoopback: boolean;
}

const TITLES: Record<Inspection['kind'], string> = {
  credential: 'An SD-JWT credential',
  presentation: 'A presentation: an SD-JWT credential with key binding',
  response: "A wallet's response",
  'status-list': 'A status list',
  offer: 'A credential offer',
  request: "A verifier's request",
  jwe: 'An encrypted message (JWE)',
  jwt: 'A JWT',
};

async function textOf(input: string): Promise<string> {
  if (input === '-') return decodeText(await buffer(process.stdin), 'the input');
  const isInline = /~|:\/\/|^\w+=|^\s*["'{[]|^\s*ey/.test(input);
  return isInline && !existsSync(input) ? input : readFile(input, (text) => text);
}

function tokensIn(value: unknown): string[] {
  if (typeof value === 'string')
    return /^ey.*~|^[\w+.-]+:\/\/\S*[?&](credential_offer|request_uri)/.test(value) ? [value] : [];
  return isArray(value) || isObject(value) ? Object.values(value).flatMap(tokensIn) : [];
}

/** A request object, or JSON with tokens in it: a vp_token, a credential response, or a verification's evidence. */
async function inspectJson(json: unknown, options: Options): Promise<Inspection> {
  if (isObject(json) && 'response_uri' in json)
    return explainRequest({ kind: 'request', facts: {}, problems: [], decoded: json }, json);
  // A finished verification still has its deeplink, but its evidence is what was meant.
  const parts = await Promise.all(
    tokensIn((isObject(json) && json.evidence) || json).map((token) => inspectText(token, options)),
  );
  if (parts[0] && parts.length === 1) return parts[0];
  if (parts.length === 0)
    throw new FormatError('this JSON holds no credential, presentation, request or deeplink');
  const facts = parts.flatMap((part, index) =>
    Object.entries(part.facts).map(([topic, fact]) => [`${index + 1}. ${topic}`, fact] as const),
  );
  const problems = parts.flatMap((part, index) => part.problems.map((problem) => `${index + 1}. ${problem}`));
  return {
    kind: 'response',
    facts: Object.fromEntries(facts),
    problems,
    decoded: { tokens: parts.map(({ decoded }) => decoded) },
  };
}

async function inspectText(given: string, options: Options): Promise<Inspection> {
  const { online = false, allowInsecureLoopback } = options;
  const text = unquote(given);
  if (text === '') throw new FormatError('the input is empty');
  if (/^[{[]/.test(text)) return inspectJson(parseJson(text, 'the input'), options);
  const submitted = /^\w+=/.test(text) && new URLSearchParams(text);
  if (submitted) return inspectText(submitted.get('vp_token') ?? submitted.get('response') ?? '', options);
  // Mail and terminals wrap long lines, and neither a token nor a URL has white space.
  const joined = text.replace(/\s+/g, '');
  if (/^https?:/i.test(joined) && !/[?&](credential_offer|request_uri)/.test(joined)) {
    const body = await bodyOf<string | JsonObject | undefined>(await send(joined));
    if (typeof body === 'string' && /^\s*https?:/i.test(body))
      throw new FormatError('the URL gives no token');
    return inspectText(typeof body === 'object' ? JSON.stringify(body) : (body ?? ''), options);
  }
  if (URL.canParse(joined)) return inspectDeeplink(joined, { online, allowInsecureLoopback });
  if (!joined.includes('.'))
    throw new FormatError('this is not a credential, a presentation, a status list or a deeplink');
  const inspection = inspectToken(joined);
  if (['credential', 'presentation', 'status-list'].includes(inspection.kind)) {
    inspection.facts.Signature = online
      ? 'not confirmed'
      : "not checked; --online checks it under the issuer's DID";
    if (online) await checkOnline(joined, inspection, allowInsecureLoopback);
  }
  return inspection;
}

async function inspect(input: string, options: Options): Promise<Inspection> {
  const inspection = await inspectText(await textOf(input), options);
  if (inspection.problems.length > 0) process.exitCode = 1;
  return inspection;
}

function describe({ kind, facts, problems, decoded }: Inspection): string {
  const width = Math.max(...Object.keys(facts).map(({ length }) => length)) + 2;
  return [
    JSON.stringify(decoded, undefined, 2),
    `\n${TITLES[kind]}`,
    ...Object.entries(facts).map(
      ([topic, fact]) => `  ${`${topic}:`.padEnd(width)}${fact.replaceAll('\n', '\\n')}`,
    ),
    ...problems.map((problem) => `Problem: ${problem}`),
  ].join('\n');
}

export function inspectCommand(): Command {
  return new Command('inspect')
    .description(
      'decode and explain a credential, presentation, status list or deeplink; exits with 1 if it has a problem',
    )
    .argument('[input]', 'the token or deeplink, a file or URL that has it, or - for stdin', '-')
    .option('--online', "also follow a deeplink, and check an issuer's signature and a credential's status")
    .addOption(loopbackOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples(
        'svc-trust inspect credential.txt --online',
        'svc-trust inspect https://registry.example.org/api/v1/statuslist/<id>.jwt',
        'svc-trust inspect "svc-verify://?client_id=…&request_uri=…" --online --json',
      ),
    )
    .action(reporting(inspect, describe));
}
