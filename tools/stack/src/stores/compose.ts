import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '@svc-trust/bootstrap';
import { sha256 } from '@svc-trust/crypto';
import { ROOT } from '../paths';
import type { Store } from './store';

export async function hasCompose(): Promise<boolean> {
  // The client alone is no use: `docker info` fails without an engine.
  const checks = [runCommand('docker', ['compose', 'version']), runCommand('docker', ['info'])];
  return (await Promise.allSettled(checks)).every(({ status }) => status === 'fulfilled');
}

/** The containers of one stack directory. */
export class Compose {
  private readonly args: string[];
  /** It is there from the first container until the volumes are removed, also after a crash. */
  private readonly marker: string;

  constructor(directory: string) {
    const project = `svc-trust-${Buffer.from(sha256(directory), 'base64url').toString('hex', 0, 4)}`;
    this.args = ['compose', '--project-name', project, '--file', join(ROOT, 'docker', 'compose.yaml')];
    this.marker = join(directory, 'compose-in-use');
  }

  up({ name }: Store, port: number, signal: AbortSignal): Promise<void> {
    writeFileSync(this.marker, '');
    const env = { [`SVC_${name.toUpperCase()}_PORT`]: String(port) };
    return runCommand('docker', [...this.args, 'up', '--detach', name], { env, signal });
  }

  async down({ eraseData }: { eraseData: boolean }): Promise<void> {
    if (!existsSync(this.marker) || !(await hasCompose())) return;
    await runCommand('docker', [...this.args, 'down', ...(eraseData ? ['--volumes'] : [])]);
    if (eraseData) rmSync(this.marker);
  }
}
