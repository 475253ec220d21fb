import { pipeline } from 'node:stream/promises';
import type { CredentialFilter, CredentialRow, CredentialStatus, IssuerClient } from '@svc-trust/client';
import { FormatError } from '@svc-trust/encoding';
import { Command, InvalidArgumentError } from 'commander';
import { examples, jsonOption, printable, reporting } from '../../terminal';
import {
  type Change,
  changeStatuses,
  type Consent,
  eraseRecords,
  type Selection,
} from './change-credentials';
import { ACCESS_HELP, type Connection, connectToIssuer, issuerUrlOption } from './connect';
import { counted } from './progress';

interface Options extends Connection, Consent {
  reference?: string;
  tag?: string;
  type?: string;
  status?: CredentialStatus;
  createdFrom?: string;
  createdUntil?: string;
  expiresBefore?: string;
  json?: boolean;
}

const FILTERS = {
  '--reference <text>': 'with exactly this reference',
  '--tag <tag>': 'with this tag',
  '--type <id>': 'of this type',
  '--status <status>': 'OFFERED, READY, ISSUED, SUSPENDED, REVOKED or CANCELLED',
  '--created-from <day or time>': 'offered then or later',
  '--created-until <day or time>': 'offered then or earlier',
  '--expires-before <day or time>': 'that end before then',
};

const SKIPS_SHOWN = 20;

/** Commander would keep the last, and so act on other credentials than were meant. */
function once(text: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError('It can be given only once.');
  return text;
}

const filterIn = (options: Options): CredentialFilter => ({
  reference: options.reference,
  tag: options.tag,
  type: options.type,
  status: options.status,
  created_from: options.createdFrom,
  created_until: options.createdUntil,
  expires_before: options.expiresBefore,
});

function withFilters(command: Command, ...uses: string[]): Command {
  for (const [flags, description] of Object.entries(FILTERS)) command.option(flags, description, once);
  return command
    .addOption(issuerUrlOption())
    .addOption(jsonOption())
    .addHelpText('after', ACCESS_HELP + examples(...uses));
}

function describeRow(row: CredentialRow): string {
  const { id, status, expired, created_at: created, expires_at: end, reference, tags } = row;
  const texts = [row.metadata_credential_supported_id.join(), reference ?? '-', tags.join(', ') || '-'];
  const days = [created, end ?? '-'].map((time) => time.slice(0, 10).padEnd(10));
  return [id, `${status}${expired ? ', expired' : ''}`.padEnd(18), ...days, ...texts]
    .join('  ')
    .replaceAll('\n', '\\n');
}

/** As they arrive, because there may be a million. */
async function* linesOf(issuer: IssuerClient, options: Options): AsyncGenerator<string> {
  const heading = [
    'id'.padEnd(36),
    'status'.padEnd(18),
    'offered   ',
    'ends      ',
    'type  reference  tags',
  ].join('  ');
  let count = 0;
  for await (const row of issuer.findCredentials(filterIn(options))) {
    const before = count++ === 0 ? (options.json ? '[' : heading) : options.json ? ',' : '';
    yield `${before}\n${printable(options.json ? JSON.stringify(row) : describeRow(row))}`;
  }
  if (options.json) yield count === 0 ? '[]\n' : '\n]\n';
  else yield `${count === 0 ? '' : '\n'}${counted(count, 'credential')}\n`;
}

async function list(options: Options): Promise<void> {
  const issuer = await connectToIssuer(options);
  // The listing's own retries would take ten seconds to say that nothing is there.
  await issuer.listCredentialTypes({ size: 1 });
  await pipeline(linesOf(issuer, options), process.stdout, { end: false }).catch((error: unknown) => {
    if ((error as { code?: string }).code !== 'EPIPE') throw error;
  });
}

function selectionIn(ids: string[], options: Options): Selection {
  const filter = filterIn(options);
  if (ids.length > 0 === Object.values(filter).some((value) => value !== undefined))
    throw new FormatError(
      'say which credentials: either by their ids, or by filters such as --reference or --tag',
    );
  return ids.length > 0 ? { ids } : { filter };
}

function describeChange(done: string, { matched, changed, skipped, dry_run: isDryRun }: Change): string {
  if (isDryRun) return `${counted(matched, 'credential')} matched. Nothing was changed.`;
  const more =
    skipped.length > SKIPS_SHOWN ? [`  and ${skipped.length - SKIPS_SHOWN} more; --json lists all`] : [];
  const shown = skipped.slice(0, SKIPS_SHOWN).map(({ id, detail }) => `  ${id}: ${detail}`);
  return [
    `${changed} ${done}, ${skipped.length} skipped${skipped.length > 0 ? ':' : '.'}`,
    ...shown,
    ...more,
  ].join('\n');
}

/** A filter may well match some that are beyond the change. But a mistyped reference must not pass for a revocation. */
function hasMissed(
  { ids, filter }: Selection,
  { matched, changed, skipped, dry_run: isDryRun }: Change,
): boolean {
  const failed = skipped.filter(({ reason }) => reason !== 'unchanged').length;
  if (ids || isDryRun) return failed > 0;
  return matched === 0 ? filter.reference !== undefined : changed === 0 && failed === skipped.length;
}

function changeCommand(
  [name, done, description]: [string, string, string],
  change: (issuer: IssuerClient, selection: Selection, consent: Consent) => Promise<Change>,
): Command {
  const run = async (ids: string[], options: Options): Promise<Change> => {
    const selection = selectionIn(ids, options);
    const result = await change(await connectToIssuer(options), selection, options);
    if (hasMissed(selection, result)) process.exitCode = 1;
    return result;
  };
  const command = new Command(name)
    .description(description)
    .argument('[ids...]', 'management ids, in place of filters')
    .option('--yes', 'do not ask')
    .option('--dry-run', 'only say how many are matched');
  return withFilters(
    command,
    `svc-trust credentials ${name} --reference 00123`,
    `svc-trust credentials ${name} --tag 2026 --yes`,
  ).action(reporting(run, (result) => describeChange(done, result)));
}

export function credentialsCommand(): Command {
  const statusCommand = (
    name: string,
    done: string,
    status: 'SUSPENDED' | 'ISSUED' | 'REVOKED',
    description: string,
  ): Command =>
    changeCommand([name, done, description], (issuer, ...given) =>
      changeStatuses(issuer, [name, status], ...given),
    );
  return new Command('credentials')
    .description("find an issuer's credentials, and change or erase them in bulk")
    .addCommand(
      withFilters(
        new Command('list').description('list the offers and credentials that meet all filters'),
        'svc-trust credentials list --reference 00123',
        'svc-trust credentials list --status issued --expires-before 2030-01-31 --json',
      ).action(list),
    )
    .addCommand(
      statusCommand(
        'suspend',
        'suspended',
        'SUSPENDED',
        'make credentials invalid until they are reinstated',
      ),
    )
    .addCommand(statusCommand('reinstate', 'reinstated', 'ISSUED', 'make suspended credentials valid again'))
    .addCommand(
      statusCommand('revoke', 'revoked', 'REVOKED', 'make credentials and open offers invalid for good'),
    )
    .addCommand(
      changeCommand(
        ['erase', 'erased', 'erase the records of credentials and offers that have ended'],
        eraseRecords,
      ),
    );
}
