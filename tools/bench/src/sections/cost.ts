import { checkRefusals, download, verification, type VerifierUnderTest } from '../flows';
import { succeed } from '../http';
import { mdocs } from '../mdocs';
import { serveBare, startCredo } from '../peers';
import { printResults, printTable, printTargets, spread } from '../report';
import { interleave, type Workload } from '../rounds';
import { ourIssuance, ourVerifier } from '../setup';
import { type Bench, CREDENTIALS_A_ROUND, VERIFICATIONS_A_ROUND, VERIFIER } from './section';

const READS_A_ROUND = 15_000;

/** CPU for each kind of work, beside Credo and bare Express. */
export async function cost({ options, product, machine, rounds }: Bench): Promise<void> {
  const [ours, credo] = [await ourVerifier(product), await startCredo(options)];
  const listUrl = ours.credentials.statusListUrl ?? '';
  const bareUrl = await serveBare(options, 'express', await succeed(listUrl));
  const verifying = async (
    verifier: VerifierUnderTest,
    count = VERIFICATIONS_A_ROUND,
    processes = VERIFIER,
  ): Promise<Workload> => {
    await checkRefusals(verifier);
    return { flow: verification(verifier), count, processes };
  };
  const results = await interleave(machine, rounds, {
    'Credo, with a status list': await verifying(credo.withList, 256, ['credo']),
    Verification: await verifying(ours),
    'Credo, without a status list': await verifying(credo.withoutList, 768, ['credo']),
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
  printResults('Each kind of work. Credo stores nothing', results);

  const { Verification: plain, Issuance: issued } = results;
  const processes = [
    ...VERIFIER,
    'issuer',
    'registry-authoring',
    'webhook-dispatcher',
    'mongodb',
    'redis',
    'rabbitmq',
  ];
  const rows = processes.map((name) => [name, spread(plain.cpu([name])), spread(issued.cpu([name]))]);
  printTable('CPU by process, in ms', ['Process', 'A verification', 'A credential'], rows);

  const cpu = (name: keyof typeof results): number[] => results[name].cpu();
  printTargets([
    ["Verification to Credo's", plain.cpu(), cpu('Credo, with a status list'), 0.1],
    ["Verification to Credo's without a status list", plain.cpu(), cpu('Credo, without a status list'), 0.5],
    ['direct_post.jwt to plain', cpu('Verification, direct_post.jwt'), plain.cpu(), 1.3],
    ['Presentation Exchange to plain', cpu('Verification, Presentation Exchange'), plain.cpu(), 1.3],
    ['mdoc to SD-JWT', cpu('Verification, mdoc'), plain.cpu(), 1.3],
    ['Issuance to verification', issued.cpu(), plain.cpu(), 2],
    ["Status list read to bare Express's", cpu('Status list read'), cpu('Status list read, bare Express'), 2],
  ]);
}
