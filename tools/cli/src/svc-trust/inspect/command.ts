import { existsSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Certificate, DecryptionJwk } from '@svc-trust/crypto';
import { decodeText, FormatError, unquote } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import { isoTime, validate } from '@svc-trust/validation';
import { type Inspection, looksLikeMdoc } from '@svc-trust/wallet';
import { Command } from 'commander';
import {
  examples,
  jsonOption,
  loopbackOption,
  parsedBy,
  readFile,
  reporting,
  trustedCertificateOption,
} from '../../terminal';
import { inspectText } from './inspect-text';

interface Options {
  online?: boolean;
  allowInsecureLoopback: boolean;
  trustedCertificate?: Certificate[];
  isoProfile?: boolean;
  at?: Date;
  sessionTranscript?: Buffer;
  readerKey?: DecryptionJwk;
}

const TITLES: Record<Inspection['kind'], string> = {
  credential: 'An SD-JWT credential',
  presentation: 'A presentation: an SD-JWT credential with key binding',
  mdoc: 'An mdoc',
  response: "A wallet's response",
  'status-list': 'A status list',
  offer: 'A credential offer',
  request: "A verifier's request",
  jwe: 'An encrypted message (JWE)',
  jwt: 'A JWT',
};

/** An mdoc may be saved as the CBOR itself. That starts with a small map, as no text does. */
const isCbor = ([first = 0]: Buffer): boolean => first >= 0xa0 && first <= 0xbf;

async function textOf(input: string): Promise<string> {
  const isInline =
    /~|:\/\/|^\w+=|^\s*["'{[]|^\s*ey/.test(input) ||
    (input.length > 100 && looksLikeMdoc(input.replace(/\s+/g, '')));
  if (isInline && !existsSync(input)) return input;
  if (input === '-') {
    const bytes = await buffer(process.stdin);
    return isCbor(bytes) ? bytes.toString('base64url') : decodeText(bytes, 'the input');
  }
  return readFile(
    input,
    (text) => text,
    (bytes) => (isCbor(bytes) ? bytes.toString('base64url') : decodeText(bytes, 'it')),
  );
}

function transcript(text: string): Buffer {
  const hex = unquote(text).replace(/^0x|[\s:]/gi, '');
  if (!/^([0-9a-f]{2})+$/i.test(hex)) throw new FormatError('it is not hex');
  if (/^d818/i.test(hex))
    throw new FormatError('it is wrapped in tag 24; give the bare array, which starts with 83');
  return Buffer.from(hex, 'hex');
}

const readerKey = (path: string): DecryptionJwk =>
  readFile(path, parse.signingKey).export({ format: 'jwk' }) as DecryptionJwk;

async function inspect(
  input: string,
  { online = false, at = new Date(), trustedCertificate, ...options }: Options,
): Promise<Inspection> {
  const inspection = await inspectText(await textOf(input), {
    ...options,
    online,
    at,
    trustedCertificates: trustedCertificate,
  });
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
      'decode and explain a credential, presentation, mdoc, status list or deeplink; exits with 1 if it has a problem',
    )
    .argument('[input]', 'the token or deeplink, a file or URL that has it, or - for stdin', '-')
    .option('--online', "also follow a deeplink, and check an issuer's signature and a credential's status")
    .addOption(trustedCertificateOption('verifies offline that the signer is under it'))
    .option('--iso-profile', 'holds that signer to ISO 18013-5 Annex B')
    .option(
      '--at <time>',
      'the time as of which it is judged, such as 2030-01-31T12:00:00Z',
      parsedBy((text) => validate(isoTime, text, 'the time')),
    )
    .option(
      '--session-transcript <hex>',
      "what an mdoc's holder signed, as the evidence has it",
      parsedBy(transcript),
    )
    .option(
      '--reader-key <file>',
      "the verifier's private key of that session, for a deviceMac",
      parsedBy(readerKey),
    )
    .addOption(loopbackOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples(
        'svc-trust inspect credential.txt --online',
        'svc-trust inspect mdoc.txt --trusted-certificate root.pem --at 2030-01-31T12:00:00Z --session-transcript 83f6f682…',
        'svc-trust inspect https://registry.example.org/api/v1/statuslist/<id>.jwt',
        'svc-trust inspect "svc-verify://?client_id=…&request_uri=…" --online --json',
      ),
    )
    .action(reporting(inspect, describe));
}
