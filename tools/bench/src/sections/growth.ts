import { randomUUID } from 'node:crypto';
import { SERVICES } from '@svc-trust/stack';
import { LIST_SIZE } from '../credentials';
import { download, verification } from '../flows';
import { NAMESPACE, type Product } from '../product';
import { printResults, printTable, printTargets, show } from '../report';
import { interleave, runRound, type Workload } from '../rounds';
import { ourIssuance, ourVerifier } from '../setup';
import { residentMb } from '../usage';
import { type Bench, CREDENTIALS_A_ROUND, VERIFICATIONS_A_ROUND, VERIFIER } from './section';

const [FEW, MANY] = [100_000, 1_000_000];
const SLICE = 5000;

/** Memory over 100,000 verifications, and the cost of a verification with that many stored and with a million. */
export async function growth({ product, machine, rounds }: Bench): Promise<void> {
  const flow = verification(await ourVerifier(product));
  const watched = [...VERIFIER, 'registry-authoring', 'webhook-dispatcher'];
  const stored = product.mongo.db(`${NAMESPACE}-verifier`).collection('verifications');
  await stored.deleteMany({});
  const rows: string[][] = [];
  for (let done = SLICE; done <= FEW; done += SLICE) {
    await runRound(machine, { flow, count: SLICE, processes: VERIFIER });
    if (done % 20_000 === 0)
      rows.push([String(done), ...watched.map((name) => show(residentMb(machine.pids()[name] ?? 0)))]);
  }
  printTable('Resident memory as verifications go on, in MB', ['Verifications', ...watched], rows);

  const workloads = { plain: { flow, count: VERIFICATIONS_A_ROUND, processes: VERIFIER } };
  const { plain: few } = await interleave(machine, rounds, workloads);
  await fillTo(product, MANY);
  const { plain: many } = await interleave(machine, rounds, workloads);
  printResults('Stored verifications', { [FEW]: few, [MANY]: many });
  const withStore = [...VERIFIER, 'mongodb'];
  printTargets([
    ['A million stored to 100,000', many.cpu(), few.cpu(), 1.2],
    ['The same, with MongoDB', many.cpu(withStore), few.cpu(withStore), 1.2],
  ]);
}

/** Copies of real results under new random ids, so that the collection and its indexes have their true size. */
async function fillTo({ mongo }: Product, total: number): Promise<void> {
  const stored = mongo.db(`${NAMESPACE}-verifier`).collection<{ _id: string }>('verifications');
  const originals = await stored.find({}, { limit: 2000 }).toArray();
  const expiresAt = new Date(Date.now() + 86_400_000);
  for (let count = await stored.countDocuments(); count < total; count += originals.length)
    await stored.insertMany(originals.map((original) => ({ ...original, _id: randomUUID(), expiresAt })));
  await mongo.db('admin').command({ fsync: 1 });
}

/** A list that is in full use against one that is new. */
export async function lists({ product, machine, rounds }: Bench): Promise<void> {
  const verifying = async (revokedShare: number): Promise<Workload> => ({
    flow: verification(await ourVerifier(product, revokedShare)),
    count: VERIFICATIONS_A_ROUND,
    processes: [...VERIFIER, 'registry-authoring'],
  });
  const issuing = async (taken: number): Promise<Workload> => ({
    flow: await ourIssuance(product, taken),
    count: CREDENTIALS_A_ROUND,
    processes: ['issuer'],
  });
  const results = await interleave(machine, rounds, {
    'Verification, none revoked': await verifying(0),
    // The share that compresses worst.
    'Verification, half revoked': await verifying(0.5),
    'Issuance, first entries': await issuing(0),
    'Issuance, last entries': await issuing(LIST_SIZE - (rounds + 1) * CREDENTIALS_A_ROUND),
  });
  printResults("Status lists. A verification's CPU includes the registry's", results);
  printTargets([
    [
      'Verification, full list to empty',
      results['Verification, half revoked'].cpu(),
      results['Verification, none revoked'].cpu(),
      1.2,
    ],
    [
      'Issuance, full list to empty',
      results['Issuance, last entries'].cpu(),
      results['Issuance, first entries'].cpu(),
      1.2,
    ],
  ]);
}

/** The peak of the whole run. The two services that a verification does not touch get a load of their own first. */
export async function memory({ product: { urls, issuer }, machine }: Bench): Promise<void> {
  const pages = [
    `${urls['trust-list']}/api/v1/truststatements/${encodeURIComponent(issuer.did)}`,
    `${urls['partner-portal']}/directory`,
  ];
  for (const url of pages) await runRound(machine, { flow: download(url), count: 20_000, processes: [] });
  const shown = new Set<string>([...SERVICES, 'credo']);
  const rows = Object.entries(machine.pids())
    .filter(([name]) => shown.has(name))
    .map(([name, pid]) => [name, show(residentMb(pid, 'VmHWM'))]);
  printTable('Peak resident memory. Our target is under 150 MB', ['Process', 'MB'], rows);
}
