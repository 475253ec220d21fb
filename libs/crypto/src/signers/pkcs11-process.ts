import { type ChildProcess, spawn } from 'node:child_process';
import type { PKCS11 } from 'pkcs11js';

// It only passes calls on. Signals are ignored, because a draining service still signs; it ends with its parent.
const PROGRAM = `
  const module = new (require(process.argv[1]).PKCS11)();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', ([name, args]) => {
    try {
      process.send({ result: module[name](...args) });
    } catch ({ message, code }) {
      process.send({ error: { message, code } });
    }
  });`;

interface Reply {
  result?: unknown;
  error?: { message: string; code?: number };
}

/**
 * A vendor's module in a process of its own. Its calls block and cannot be interrupted, so only a process can be taken
 * away from one that is stuck. It takes one call at a time.
 */
export class Pkcs11Process {
  private readonly child: ChildProcess;
  private settle: ((reply: Reply) => void) | undefined;
  private ended: string | undefined;

  constructor(addonPath: string) {
    this.child = spawn(process.execPath, ['--eval', PROGRAM, addonPath], {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      serialization: 'advanced',
      env: process.env,
    });
    this.child.on('message', (reply: Reply) => this.settle?.(reply));
    this.child.on('error', ({ message }) => this.end(message));
    this.child.on('exit', (code, signal) => this.end(`its module ended with ${String(signal ?? code)}`));
  }

  call<Result = void>(name: keyof PKCS11, ...args: unknown[]): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.ended) throw new Error(this.ended);
      this.settle = ({ result, error }) => {
        if (error) reject(Object.assign(new Error(error.message), { code: error.code }));
        else resolve(result as Result);
      };
      this.child.send([name, args]);
    });
  }

  /** A call that is under way fails with the reason. */
  end(reason: string): void {
    this.ended ??= reason;
    this.child.kill('SIGKILL');
    this.settle?.({ error: { message: this.ended } });
  }
}
