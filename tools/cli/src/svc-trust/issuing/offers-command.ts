import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { FormatError } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import { Command, Option } from 'commander';
import { examples, jsonOption, parsedBy, repeated, reporting } from '../../terminal';
import { ACCESS_HELP, issuerUrlOption } from './connect';
import { createOffers, type Options, type Outcome } from './create-offers';
import { describeFaults } from './faults';
import { counted } from './progress';

function readMapping(text: string): [string, string] {
  const [, column, target] = /^(.+)=(.+)$/s.exec(text) ?? [];
  if (!column || !target) throw new FormatError('write it as "Column=claim"');
  return [column.trim(), target.trim()];
}

function readDelimiter(text: string): string {
  if (['tab', '\\t'].includes(text)) return '\t';
  if (text.length !== 1) throw new FormatError('give one character, or "tab"');
  return text;
}

function readEncoding(name: string): string {
  if (!normalizeEncoding(name))
    throw new FormatError('use a name such as windows-1252, macintosh or utf-16le');
  return name;
}

async function create(path: string, options: Options): Promise<Outcome> {
  const outcome = await createOffers(path, options);
  if (outcome.faults.length > 0) process.exitCode = 1;
  return outcome;
}

function describe({ rows, created, existing, faults, out }: Outcome): string {
  if (faults.length > 0)
    return [...describeFaults(faults), `${counted(faults.length, 'fault')}. No offer was made.`].join('\n');
  const earlier = existing > 0 ? `, and ${existing} from an earlier run` : '';
  return out
    ? `${counted(created, 'new offer')}${earlier}. The links are in ${out}`
    : `${counted(rows, 'row')} without a fault: ${counted(rows - existing, 'offer')} to make${earlier}. None was made.`;
}

export function offersCommand(): Command {
  const command = new Command('create')
    .description(
      'offer a credential to each row of a spreadsheet; it checks all rows first, and can be run again',
    )
    .argument('<file>', 'a CSV file with a header, whose columns are named as the claims')
    .requiredOption('--type <id>', 'the credential type')
    .option('--out <file>', 'the CSV file for the links and codes (default: <file>-offers.csv)')
    .option('--qr <folder>', 'also write a QR image for each offer')
    .option(
      '--map <column=claim>',
      "a column's claim, if its name does not say; can be repeated",
      repeated(readMapping),
    )
    .option('--ignore <column>', 'a column that is no claim; can be repeated', repeated(String))
    .option('--reference <column>', 'the column by which the credentials are found later')
    .option('--tag <tag>', 'a tag for all offers; can be repeated', repeated(String))
    .option('--tx-code', 'protect each offer with a code, to be sent by another way than the link')
    .option('--valid-from <day or time>', 'when the credentials begin')
    .option('--valid-until <day or time>', 'when they end')
    .option('--offer-days <days>', 'how long the offers can be collected', parsedBy(parse.integer(1, 3650)))
    .option(
      '--status-list <url>',
      'a list, for a type that is not revocable; can be repeated',
      repeated(String),
    )
    .option('--batch <name>', 'with a new name, rows get new offers although an earlier run had them')
    .option('--encoding <name>', "the file's encoding, if it is not UTF-8", parsedBy(readEncoding))
    .option(
      '--delimiter <character>',
      'what separates the cells, if it is not found',
      parsedBy(readDelimiter),
    )
    .option('--header-row <number>', "the header's row, if it is not found", parsedBy(parse.integer(1)))
    .addOption(
      new Option('--date-order <order>', 'how to read a date such as 03/04/2001').choices(['dmy', 'mdy']),
    )
    .addOption(new Option('--decimal <mark>', 'how to read a number such as 1,250').choices(['.', ',']))
    .option('--dry-run', 'only check; with --json, it prints the offers')
    .addOption(issuerUrlOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      ACCESS_HELP +
        examples(
          'svc-trust offers create --type student-card people.csv',
          'svc-trust offers create --type student-card --reference student_number --tag 2026 --ignore email --qr codes people.csv',
        ),
    )
    .action(reporting(create, describe));
  return new Command('offers').description('offer credentials in bulk').addCommand(command);
}
