import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { issuerClient } from '@svc-trust/client';
import { printTable, show } from '../report';
import { residentMb } from '../usage';
import type { Bench } from './section';

/** The command as a user runs it, on files of two sizes. */
export async function spreadsheets({ product, machine, options }: Bench): Promise<void> {
  const url = product.urls.issuer;
  const client = issuerClient({ url, apiKey: product.apiKey });
  const properties = {
    name: { type: 'string' },
    number: { type: 'string' },
    born: { format: 'date' },
    year: { type: 'integer' },
  };
  await client.putCredentialType('card', {
    format: 'dc+sd-jwt',
    vct: 'card',
    issuance: { revocable: true, schema: { properties } },
  });
  const rows: string[][] = [];
  for (const count of [1000, 10_000]) {
    const path = join(options.directory, 'data', `${count}.csv`);
    const lines = Array.from({ length: count }, (_, index) => `Sample Holder;${count}-${index};13.04.2001;1`);
    writeFileSync(path, ['name;number;born;year', ...lines].join('\r\n'));
    // The command reports its own peak as it ends.
    const report = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';
    const args = [
      '--import',
      report,
      'dist/svc-trust.js',
      'offers',
      'create',
      '--type',
      'card',
      '--reference',
      'number',
      path,
    ];
    const start = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, args, {
      env: { ISSUER_URL: url, ISSUER_API_KEY: product.apiKey },
    });
    const ms = performance.now() - start;
    const peaks = [
      (Number(/\d+$/.exec(stdout.trim())?.[0]) * 1024) / 1e6,
      residentMb(machine.pids().issuer ?? NaN, 'VmHWM'),
    ];
    rows.push([String(count), ...[ms / 1000, ms / count, ...peaks].map(show)]);
  }
  printTable(
    'Offers from a file',
    ['Rows', 's', 'Each, ms', "Command's peak, MB", "Issuer's peak, MB"],
    rows,
  );
}
