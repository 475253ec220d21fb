import { serveBare } from '../credo';
import { download } from '../flows';
import { succeed } from '../http';
import { mdocs } from '../mdocs';
import { printResults, printTable, printTargets, spread } from '../report';
import { interleave } from '../rounds';
import { ourIssuance, ourVerifier } from '../setup';
import { type Bench, CREDENTIALS_A_ROUND, verifying } from './section';

const READS_A_ROUND = 15_000;

/** CPU for each kind of work. */
export async function cost({ options, product, machine, rounds }: Bench): Promise<void> {
  const ours = await ourVerifier(product);
  const listUrl = ours.credentials.statusListUrl ?? '';
  const bareUrl = await serveBare(options, 'express', await succeed(listUrl));
  const results = await interleave(machine, rounds, {
    Verification: await verifying(ours),
    'Verification, direct_post.jwt': await verifying({ ...ours, variant: 'encrypted' }),
    'Verification, Presentation Exchange': await verifying({ ...ours, variant: 'exchange' }),
    'Verification, mdoc': await verifying({ ...ours, credentials: await mdocs() }),
    Issuance: { flow: await ourIssuance(product), count: CREDENTIALS_A_ROUND, processes: ['issuer'] },
    'Status list read': { flow: download(listUrl), count: READS_A_ROUND, processes: ['registry-authoring'] },
    'Status list read, bare Express': {
      flow: download(bareUrl),
      count: READS_A_ROUND,
      processes: ['express'],
    },
  });
  printResults('Each kind of work', results);

  const { Verification: plain, Issuance: issued } = results;
  const processes = ['issuer', 'webhook-dispatcher', 'mongodb', 'redis', 'rabbitmq'];
  const rows = processes.map((name) => [name, spread(issued.cpu([name]))]);
  printTable('An issuance, by process', ['Process', 'CPU, ms'], rows);

  const cpu = (name: keyof typeof results): number[] => results[name].cpu();
  printTargets([
    ['direct_post.jwt to plain', cpu('Verification, direct_post.jwt'), plain.cpu(), 1.3],
    ['Presentation Exchange to plain', cpu('Verification, Presentation Exchange'), plain.cpu(), 1.3],
    ['mdoc to SD-JWT', cpu('Verification, mdoc'), plain.cpu(), 1.3],
    ['Issuance to verification', issued.cpu(), plain.cpu(), 2],
    ["Status list read to bare Express's", cpu('Status list read'), cpu('Status list read, bare Express'), 2],
  ]);
}
