import { spawn } from 'node:child_process';

/**
 * Runs a program to its end. Its output is shown only if it fails, unless `show` is set.
 * @param {string} command
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv, show?: boolean, signal?: AbortSignal }} [options]
 * @returns {Promise<void>}
 */
export function runCommand(command, args, { show = false, env, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const stream = show ? 'inherit' : 'pipe';
    const child = spawn(command, args, {
      ...options,
      env: { ...process.env, ...env },
      stdio: ['ignore', stream, stream],
    });
    let output = '';
    for (const source of [child.stdout, child.stderr])
      source?.on('data', (chunk) => (output = (output + chunk).slice(-8000)));
    child.on('error', reject);
    child.on('close', (code, signal) => {
      if (code === 0) resolve();
      else
        reject(
          new Error(
            `\`${[command, ...args].join(' ')}\` failed (${signal ?? `exit code ${code}`})\n${output}`,
          ),
        );
    });
  });
}
