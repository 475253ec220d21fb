// Every npm script starts here. It is plain JavaScript on Node alone, because nothing may be installed yet.
import { fileURLToPath, pathToFileURL, URL } from 'node:url';
import { runCommand } from './command.js';
import { NX, NX_ENV, prepare, prepareForNpm } from './prepare.js';

const OWN_PROGRAMS = ['bench', 'conformance', 'evaluate'];
const BROWSER_PROJECTS = [
  'libs/browser',
  'libs/web/page',
  'services/wallet-sign-in/page',
  'tools/playground/page',
];

const [command = '', ...args] = process.argv.slice(2);
const interrupted = new AbortController();
const { signal } = interrupted;

/** @type {(name: string, args: string[]) => Promise<void>} */
const runTool = (name, args) =>
  runCommand(`node_modules/.bin/${name}`, args, { env: NX_ENV, show: true, signal });

/** @returns {Promise<void>} */
async function run() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    throw new Error(`Node 20.19 or later is needed; this is ${process.version}.`);
  if (process.platform === 'win32')
    throw new Error('The local stack needs Linux or macOS. On Windows, use WSL.');
  process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

  if (command === 'prepare') return prepareForNpm(signal);
  await prepare({ build: command !== 'lint' && command !== 'typecheck', signal });

  if (command === 'typecheck') {
    for (const project of ['.', ...BROWSER_PROJECTS]) await runTool('tsc', ['--project', project]);
  } else if (command === 'generate')
    await runCommand(process.execPath, ['dist/generate.js', ...args], { show: true, signal });
  else if (command === 'record-release') {
    // Outside dist, which is what the package ships.
    await runCommand(
      process.execPath,
      ['tools/bootstrap/bundle.js', 'e2e/releases/record.ts', '../.local/record'],
      { signal },
    );
    await runCommand(process.execPath, ['.local/record.js', ...args], { show: true, signal });
  } else if (command === 'lint') {
    // The rule for module boundaries is skipped in silence unless Nx has a project graph.
    await runCommand(NX, ['show', 'projects'], { env: NX_ENV, signal });
    await runTool('eslint', ['--max-warnings=0', '.']);
    await runTool('prettier', ['--check', '.']);
  } else if (command !== 'build') {
    const [program = ''] = command.split(':');
    /** @type {{ main(command: string, args: string[], signal: AbortSignal): Promise<number> }} */
    const tool = await import(
      pathToFileURL(`dist/${OWN_PROGRAMS.includes(program) ? program : 'stack'}.js`).href
    );
    process.exit(await tool.main(command, args, signal));
  }
}

for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupted.abort());
// A closed terminal or pipe must not keep the clean-up from running.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => interrupted.abort());

try {
  await run();
} catch (error) {
  console.error(
    signal.aborted ? 'Interrupted.' : `\n${error instanceof Error ? error.message : String(error)}`,
  );
  process.exit(signal.aborted ? 130 : 1);
}
