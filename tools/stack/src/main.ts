import { resetStack } from './reset-stack';
import { runStack } from './run-stack';
import { runTests } from './run-tests';

/** Runs one of the npm scripts, and returns its exit code. `interrupted` aborts at Ctrl-C. */
export function main(command: string, args: string[], interrupted: AbortSignal): Promise<number> {
  if (command === 'start' || command === 'demo')
    return runStack({ stayUp: command === 'start', json: args.includes('--json'), interrupted });
  if (command === 'reset') return resetStack();
  const [script, suite] = command.split(':');
  if (script === 'test') return runTests(suite, args, interrupted);
  throw new Error(`There is no command "${command}".`);
}

export { runningIssuerUrl } from './launcher';
