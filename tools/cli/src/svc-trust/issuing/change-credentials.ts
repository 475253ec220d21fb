import { createInterface } from 'node:readline/promises';
import {
  ApiRefusal,
  type BulkStatus,
  type CredentialFilter,
  type IssuerClient,
  listAll,
  withRetries,
} from '@svc-trust/client';
import { FormatError } from '@svc-trust/encoding';
import { note } from '../../terminal';
import { counted, forEach, progressOf } from './progress';

export type Selection = { ids: string[]; filter?: undefined } | { filter: CredentialFilter; ids?: undefined };

export interface Consent {
  yes?: boolean;
  dryRun?: boolean;
}

export interface Change {
  /** That of the job at the issuer. */
  id?: string;
  matched: number;
  changed: number;
  skipped: { id: string; reason: string; detail: string }[];
  dry_run?: true;
}

/** Says whether to go on. */
async function confirm(verb: string, matched: number, { yes, dryRun }: Consent): Promise<boolean> {
  if (dryRun) return false;
  note(`This will ${verb} ${counted(matched, 'credential')}.`);
  if (yes || matched === 0) return true;
  if (!process.stdin.isTTY)
    throw new FormatError('nothing was changed; give --yes to go on without being asked');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Go on? (yes/no) ').finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new FormatError('nothing was changed');
  return true;
}

export async function changeStatuses(
  issuer: IssuerClient,
  [verb, status]: [string, BulkStatus],
  selection: Selection,
  consent: Consent,
): Promise<Change> {
  const { matched: announced } = await issuer.changeStatuses({ status, ...selection, dry_run: true });
  const nothing = { matched: announced, changed: 0, skipped: [] };
  if (!(await confirm(verb, announced, consent))) return { ...nothing, dry_run: true };
  if (announced === 0 && selection.filter) return nothing;
  const { id = '', matched } = await issuer.changeStatuses({ status, ...selection });
  note(`The issuer has it as the change ${id}, and finishes it even if this command is stopped.`);
  const show = progressOf('Changing', selection.ids ? new Set(selection.ids).size : matched);
  const { changed } = await issuer.waitForStatusChange(id, {
    onProgress: (now) => show(now.changed + now.skipped),
  });
  const skipped = await listAll((page) => withRetries(() => issuer.listSkipped(id, page)));
  return { id, matched, changed, skipped };
}

export async function eraseRecords(
  issuer: IssuerClient,
  selection: Selection,
  consent: Consent,
): Promise<Change> {
  const ids = [...new Set(selection.ids)];
  if (selection.filter) for await (const { id } of issuer.findCredentials(selection.filter)) ids.push(id);
  if (!(await confirm('erase the records of up to', ids.length, consent)))
    return { matched: ids.length, changed: 0, skipped: [], dry_run: true };
  const outcomes = await forEach('Erasing', ids, (id) =>
    withRetries(() => issuer.eraseCredential(id)).then(
      () => [],
      (error: unknown) => {
        if (!(error instanceof ApiRefusal && [404, 409].includes(error.status))) throw error;
        return [{ id, reason: String(error.code), detail: String(error.detail) }];
      },
    ),
  );
  const skipped = outcomes.flat();
  return { matched: ids.length, changed: ids.length - skipped.length, skipped };
}
