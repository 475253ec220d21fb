import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { eventually } from './eventually';
import { imageProgramSettings } from './image-programs';

/** Runs an npm script as a terminal does, in a process group of its own. */
function runScript(name, home, env) {
  // With extra certificates, Node takes a third longer to start each program.
  const { MONGODB_URL, REDIS_URL, AMQP_URL, NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
  const child = spawn(process.execPath, ['tools/bootstrap/run.js', name], {
    env: { ...inherited, SVC_TRUST_HOME: home, ...env },
    detached: true,
  });
  const launcher = {
    output: '',
    ended: once(child, 'close').then(([code]) => code),
    signal: (signal) => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
      return launcher.ended;
    },
    stack: () => JSON.parse(readFileSync(join(home, 'stack.json'), 'utf8')),
    ready: async () => {
      await eventually(
        () => expect(child.exitCode === null ? launcher.output : 'Ctrl-C stops').toContain('Ctrl-C stops'),
        200_000,
      );
      expect(launcher.output).toContain('SVC Trust is running');
      return launcher.stack();
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (launcher.output += chunk));
  return launcher;
}

/** Returns `runScript`. What it starts is stopped when the test file ends. */
export function useScripts() {
  const launchers = [];
  let programs;
  beforeAll(async () => {
    programs = await imageProgramSettings();
  }, 300_000);
  afterAll(() => Promise.all(launchers.map((launcher) => launcher.signal('SIGTERM'))));
  return (name, home, env) => {
    launchers.push(runScript(name, home, { ...programs, ...env }));
    return launchers.at(-1);
  };
}
