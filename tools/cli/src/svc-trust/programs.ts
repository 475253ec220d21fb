import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';

/** The path of a program that is built beside this one. */
export function programPath(name: string): string {
  const path = fileURLToPath(new URL(`${name}.js`, import.meta.url));
  if (existsSync(path)) return path;
  throw new Error(
    `this needs the npm package svc-trust, and an image holds one program alone. Each service's image takes --doctor and --help`,
  );
}

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs a Node program in this one's place: it gets the signals, and gives the exit code. */
export async function handOver(args: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const child = spawn(process.execPath, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  for (const name of STOP_SIGNALS) process.on(name, () => child.kill(name === 'SIGHUP' ? 'SIGTERM' : name));
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  process.exitCode = code ?? 128 + constants.signals[signal];
}
