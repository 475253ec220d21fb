import { messageOf } from '@svc-trust/encoding';
import { openApiOf } from '@svc-trust/http';
import { type commonSettings, describeSettings, SettingsError } from '@svc-trust/settings';
import { migrateDatabase } from './database';
import { diagnose } from './doctor/diagnose';
import { describeFindings } from './doctor/findings';
import { createLog } from './log';
import { readSettings, type RunningService, type Service, startService } from './start-service';

/** EX_CONFIG of sysexits: a supervisor can tell that a restart will not help. */
const SETTINGS_EXIT_CODE = 78;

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
    const checks = await diagnose(service, process.env);
    const ok = checks.every((finding) => finding.ok);
    const json = JSON.stringify({ service: service.name, ok, checks }, undefined, 2);
    process.stdout.write(`${process.argv.includes('--json') ? json : describeFindings(checks)}\n`);
    exit(ok ? 0 : 1);
    return;
  }
  if (process.argv.includes('--migrate')) {
    exit(await migrate(service));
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

/** Returns the exit code. */
async function migrate<Group extends typeof commonSettings>(service: Service<Group>): Promise<number> {
  const report = (result: object, words: string): unknown =>
    process.stdout.write(`${process.argv.includes('--json') ? JSON.stringify(result) : words}\n`);
  try {
    const result = await migrateDatabase(readSettings(service, process.env).settings, service);
    report(
      result,
      `The data has format version ${result.formatVersion}. Records changed: ${result.changed}.`,
    );
    return 0;
  } catch (error) {
    report({ error: messageOf(error) }, `The migration did not finish: ${messageOf(error)}`);
    return 1;
  }
}

/** The last log lines reach a pipe first. */
function exit(code: number): void {
  setImmediate(() => process.stdout.write('', () => process.exit(code)));
}
