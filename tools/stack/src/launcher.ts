import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { homeDirectory } from './paths';
import { claimDirectory } from './processes/leftovers';
import { Compose } from './stores/compose';

export const stackFile = (home: string): string => join(home, 'stack.json');

export function runningIssuerUrl(): string | undefined {
  const path = stackFile(homeDirectory());
  return existsSync(path)
    ? (JSON.parse(readFileSync(path, 'utf8')) as { urls: { issuer: string } }).urls.issuer
    : undefined;
}

/** Runs a task as the only launcher of the stack's directory, cleared of what a crash left behind. */
export async function asLauncher(task: (home: string) => Promise<number>): Promise<number> {
  const home = homeDirectory();
  const isNew = !existsSync(home);
  const claim = await claimDirectory(home);
  if ('owner' in claim) {
    throw new Error(
      `The stack is running already, as process ${claim.owner}; its URLs are in ${stackFile(home)}. Stop it with Ctrl-C first.`,
    );
  }
  try {
    // The folder will hold keys, and may lie inside someone's repository.
    if (isNew) writeFileSync(join(home, '.gitignore'), '*\n');
    if (claim.leftovers.length > 0)
      console.log(`Ended what a crashed run left behind: ${claim.leftovers.join(', ')}`);
    rmSync(stackFile(home), { force: true });
    await new Compose(home).down({ eraseData: false });
    return await task(home);
  } finally {
    claim.release();
  }
}
