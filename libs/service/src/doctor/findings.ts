import type { Fetch, ResolverOptions } from '@svc-trust/did';
import { messageOf } from '@svc-trust/encoding';
import { type CommonValues, describeFault, SettingsError } from '@svc-trust/settings';
import type { Db } from 'mongodb';

export interface Finding {
  check: string;
  ok: boolean;
  /** It passes, but deserves a look. */
  warning?: boolean;
  detail: string;
  /** What to do about a failure. */
  remedy?: string;
}

/** What a service's checks work with. They change nothing that the service depends on. */
export interface DoctorContext<Values = unknown> {
  settings: CommonValues & Values;
  /** For URLs in the settings. */
  fetch: Fetch;
  /** Reads DIDs under the rules that the service itself has. */
  registries: ResolverOptions;
  /** Undefined if MongoDB has failed its own check. */
  db: Db | undefined;
  /** With --send-event. */
  sendsEvent: boolean;
}

/** Runs a check, which returns what it found or throws what is wrong. */
export async function runCheck(
  check: string,
  remedy: string,
  run: () => string | Promise<string>,
): Promise<Finding> {
  try {
    return { check, ok: true, detail: await run() };
  } catch (error) {
    const detail =
      error instanceof SettingsError ? error.faults.map(describeFault).join(' ') : messageOf(error);
    return { check, ok: false, detail, remedy };
  }
}

export function describeFindings(findings: readonly Finding[]): string {
  const lines = findings.map(
    ({ check, ok, warning, detail, remedy }) =>
      `${warning ? 'warn' : ok ? 'ok  ' : 'FAIL'}  ${check}: ${detail}${remedy ? `\n      Remedy: ${remedy}` : ''}`,
  );
  const failed = findings.filter(({ ok }) => !ok).length;
  return `${lines.join('\n')}\n\n${failed === 0 ? 'All checks passed.' : `${failed} of ${findings.length} checks failed.`}`;
}
