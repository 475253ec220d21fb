import type { JsonObject } from '@svc-trust/encoding';
import type { LogEntry } from './suite';

export interface Outcome {
  module: string;
  /** The suite's. */
  result: string;
  /** What the product made of it, where that is part of the verdict. */
  ours?: string;
  verdict: 'passed' | 'failed' | 'skipped';
  log: LogEntry[];
}

export function announce({ name, variant }: { name: string; variant: JsonObject }): void {
  console.log(`\n${name}: ${Object.values(variant).join(', ')}`);
}

export function print({ module, result, ours, verdict, log }: Outcome): void {
  console.log(`  ${verdict} ${module}: ${result}${ours ? `, and ${ours}` : ''}`);
  for (const { src, msg = '', result: level = '' } of log)
    if (['FAILURE', 'WARNING', 'SKIPPED', 'INTERRUPTED'].includes(level))
      console.log(`           ${level} ${src}: ${msg}`);
}
