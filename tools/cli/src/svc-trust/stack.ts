import { pathToFileURL } from 'node:url';
import { Command } from 'commander';
import { examples, jsonOption } from '../terminal';
import { programPath, STOP_SIGNALS } from './programs';

interface Launcher {
  main(command: string, args: string[], interrupted: AbortSignal): Promise<number>;
  runningIssuerUrl(): string | undefined;
}

const HOME =
  '\nIts data is in .svc-trust under the present folder, in .local of a checkout, or in SVC_TRUST_HOME.';

export const loadLauncher = async (): Promise<Launcher> =>
  (await import(pathToFileURL(programPath('stack')).href)) as Launcher;

async function launch(script: string, { json }: { json?: boolean }): Promise<never> {
  const launcher = await loadLauncher();
  const interrupted = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => interrupted.abort());
  // A closed terminal or pipe must not keep the clean-up from running.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => interrupted.abort());
  try {
    process.exit(await launcher.main(script, json ? ['--json'] : [], interrupted.signal));
  } catch (error) {
    if (interrupted.signal.aborted) process.exit(130);
    throw error;
  }
}

export function stackCommands(): Command[] {
  const command = (name: string, script: string, description: string, ...uses: string[]): Command =>
    new Command(name)
      .description(description)
      .addHelpText('after', `${HOME}\n${examples(...uses)}`)
      .action((options: { json?: boolean }) => launch(script, options));
  return [
    command(
      'up',
      'start',
      'start the stores, all services and the playground on this machine, until Ctrl-C',
      'svc-trust up',
      'svc-trust up --json > stack.json',
    ).addOption(jsonOption()),
    command(
      'demo',
      'demo',
      'start them, issue, verify and revoke a credential, and stop; exits with 1 if a step fails',
      'svc-trust demo',
    ).addOption(jsonOption()),
    command('reset', 'reset', 'erase the data and identities of up and demo', 'svc-trust reset'),
  ];
}
