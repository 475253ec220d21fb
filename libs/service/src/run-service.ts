import { messageOf } from '@svc-trust/encoding';
import { openApiOf } from '@svc-trust/http';
import { type commonSettings, describeSettings, SettingsError } from '@svc-trust/settings';
import { diagnose } from './doctor/diagnose';
import { describeFindings } from './doctor/findings';
import { createLog } from './log';
import { maintain, type Maintenance, migrateData, reencryptData, type Report } from './maintenance';
import { readSettings, type RunningService, type Service, startService } from './start-service';

/** EX_CONFIG of sysexits: a supervisor can tell that a restart will not help. */
const SETTINGS_EXIT_CODE = 78;

const MAINTENANCE = [
  { flag: '--migrate', what: 'The migration', task: migrateData },
  { flag: '--reencrypt', what: 'The encryption', task: reencryptData },
];

/** Runs a service as this process, until SIGTERM or SIGINT. */
export async function runService<Group extends typeof commonSettings>(
  service: Service<Group>,
): Promise<void> {
  if (process.argv.includes('--help')) {
    const { settings } = service.schema;
    const inWords = `${service.name} takes these settings from its environment:\n\n${describeSettings(settings)}`;
    process.stdout.write(`${process.argv.includes('--json') ? JSON.stringify(settings) : inWords}\n`);
    return;
  }
  if (process.argv.includes('--openapi')) {
    process.stdout.write(`${JSON.stringify(service.api ? openApiOf(service.api) : null)}\n`);
    return;
  }
  if (process.argv.includes('--doctor')) {
    const checks = await diagnose(service, process.env, {
      sendsEvent: process.argv.includes('--send-event'),
    });
    const ok = checks.every((finding) => finding.ok);
    const json = JSON.stringify({ service: service.name, ok, checks }, undefined, 2);
    process.stdout.write(`${process.argv.includes('--json') ? json : describeFindings(checks)}\n`);
    exit(ok ? 0 : 1);
    return;
  }
  const maintenance = MAINTENANCE.find(({ flag }) => process.argv.includes(flag));
  if (maintenance) {
    const { ok, facts, words } = await runMaintenance(service, maintenance);
    process.stdout.write(`${process.argv.includes('--json') ? JSON.stringify(facts) : words}\n`);
    exit(ok ? 0 : 1);
    return;
  }
  let running: RunningService | undefined;
  let stopped: Promise<void> | undefined;
  for (const signal of ['SIGTERM', 'SIGINT']) {
    // Before it is ready, a service has answered nothing and has nothing to drain.
    process.on(signal, () => void (stopped ??= Promise.resolve(running?.stop()).then(() => exit(0))));
  }
  process.on('uncaughtException', (error) => {
    createLog(service.name, 'error').error('crashed', { error: error.stack });
    exit(1);
  });
  try {
    running = await startService(service, process.env);
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    process.stderr.write(`${service.name} cannot start. Fix these settings:\n${error.message}\n`);
    exit(SETTINGS_EXIT_CODE);
  }
}

async function runMaintenance<Group extends typeof commonSettings>(
  service: Service<Group>,
  { what, task }: { what: string; task: Maintenance },
): Promise<Report> {
  try {
    return await maintain(task, service, readSettings(service, process.env).settings);
  } catch (error) {
    return {
      ok: false,
      facts: { error: messageOf(error) },
      words: `${what} did not finish: ${messageOf(error)}`,
    };
  }
}

/** The last log lines reach a pipe first. */
function exit(code: number): void {
  setImmediate(() => process.stdout.write('', () => process.exit(code)));
}
