import { readFileSync } from 'node:fs';
import { type Certificate, parseCertificates } from '@svc-trust/crypto';
import { decodeText, FormatError, messageOf } from '@svc-trust/encoding';
import { type Command, InvalidArgumentError, Option } from 'commander';

/** A stranger's token must not steer the terminal. */
export const printable = (text: string): string =>
  text.replace(/[^\P{Cc}\n]/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Reads a file through a parser, and names the file in whatever goes wrong. */
export function readFile<Value>(
  path: string,
  parse: (text: string) => Value,
  decode = (bytes: Buffer): string => decodeText(bytes, 'it'),
): Value {
  try {
    const text = decode(readFileSync(path));
    if (text.trim() === '') throw new FormatError('it is empty; did a redirect (>) overwrite it?');
    return parse(text);
  } catch (error) {
    const isMissing = (error as { code?: string }).code === 'ENOENT';
    throw new FormatError(`${path}: ${isMissing ? 'there is no such file' : messageOf(error)}`);
  }
}

/** Only the result goes to stdout, so that it can be redirected into a file. */
export function printing<Arguments extends unknown[]>(
  command: (...args: Arguments) => string | Promise<string>,
) {
  return async (...args: Arguments): Promise<void> =>
    void process.stdout.write(`${(await command(...args)).trimEnd()}\n`);
}

/** Prints a command's result in words, or with --json as it is. */
export function reporting<Arguments extends unknown[], Result>(
  command: (...args: Arguments) => Result | Promise<Result>,
  describe: (result: Result) => string,
): (this: Command, ...args: Arguments) => Promise<void> {
  return async function (...args) {
    const result = await command(...args);
    const { json } = this.opts<{ json?: boolean }>();
    process.stdout.write(`${printable(json ? JSON.stringify(result, undefined, 2) : describe(result))}\n`);
  };
}

export const jsonOption = (): Option => new Option('--json', 'print the result as JSON');

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

/** Lets commander name the option whose value is wrong. */
export function parsedBy<Value>(parse: (text: string) => Value): (text: string) => Value {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

export async function runProgram(program: Command): Promise<void> {
  try {
    await program.parseAsync();
  } catch (error) {
    note(`${program.name()}: ${messageOf(error)}`);
    const { code } = Object(error) as { code?: unknown };
    if (process.argv.includes('--json'))
      process.stdout.write(`${printable(JSON.stringify({ error: messageOf(error), code }))}\n`);
    process.exitCode = 1;
  }
}

export function loopbackOption(): Option {
  return new Option('--allow-insecure-loopback', 'read a DID at localhost over http').default(
    /^(true|1|yes|on)$/i.test(process.env.ALLOW_INSECURE_LOOPBACK ?? ''),
    'ALLOW_INSECURE_LOOPBACK',
  );
}

export function trustedCertificateOption(purpose: string): Option {
  return new Option('--trusted-certificate <file>', `PEM; ${purpose}. It can be repeated`).argParser(
    (path, earlier: Certificate[] | undefined) => [
      ...(earlier ?? []),
      ...parsedBy((file) => readFile(file, parseCertificates))(path),
    ],
  );
}

/** For an option that can be given several times. */
export const repeated =
  <Value>(read: (text: string) => Value) =>
  (text: string, earlier: Value[] = []): Value[] => [...earlier, parsedBy(read)(text)];
