import { spawnSync } from 'node:child_process';
import { describe } from '@jest/globals';

const isInstalled = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

/** A `describe` that is skipped without these programs, except in CI. */
export const describeWith = (...programs) =>
  process.env.REQUIRE_TEST_TOOLS || programs.every(isInstalled) ? describe : describe.skip;

/** Runs a program to its end. `env` is added to this process's. */
export function runProgram(command, args, { env, ...options } = {}) {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    encoding: 'utf8',
    maxBuffer: 64 << 20,
    timeout: 300_000,
    ...options,
    env: { ...process.env, ...env },
  });
  if (error) throw error;
  return { status, stdout, stderr };
}
