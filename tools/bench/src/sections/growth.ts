import { randomUUID } from 'node:crypto';
import type { Db } from 'mongodb';
import { LIST_SIZE } from '../credentials';
import { verification } from '../flows';
import { printResults, printTargets } from '../report';
import { interleave, type Result, runRound, type Workload } from '../rounds';
import { ourIssuance, ourVerifier } from '../setup';
import { type Bench, CREDENTIALS_A_ROUND, VERIFICATIONS_A_ROUND, VERIFIER } from './section';

const [FEW, MANY] = [100_000, 1_000_000];

/** Two verifiers take turns: one with 100,000 stored verifications, and one with a million. */
export async function stored({ product, machine, rounds }: Bench): Promise<void> {
  const workloadWith = async (total: number): Promise<Workload> => {
    const { managementUrl, processes, database } = await product.addVerifier(String(total));
    const flow = verification({ ...(await ourVerifier(product)), managementUrl });
    const workload = { flow, count: VERIFICATIONS_A_ROUND, processes };
    await runRound(machine, workload);
    await fillTo(database, total);
    return workload;
  };
  const { few, many } = await interleave(machine, rounds, {
    few: await workloadWith(FEW),
    many: await workloadWith(MANY),
  });
  printResults('Stored verifications', { [FEW]: few, [MANY]: many });
  const withStore = (result: Result): number[] => result.cpu([...result.workload.processes, 'mongodb']);
  printTargets([
    ['A million stored to 100,000', many.cpu(), few.cpu(), 1.2],
    ['The same, with MongoDB', withStore(many), withStore(few), 1.2],
  ]);
}

/** Copies of real results under new random ids, so that the collection and its indexes have their true size. */
async function fillTo(database: Db, total: number): Promise<void> {
  const collection = database.collection<{ _id: string }>('verifications');
  const originals = await collection.find({}, { limit: 2000 }).toArray();
  const expiresAt = new Date(Date.now() + 86_400_000);
  for (let count = await collection.countDocuments(); count < total; count += originals.length)
    await collection.insertMany(originals.map((original) => ({ ...original, _id: randomUUID(), expiresAt })));
  await database.client.db('admin').command({ fsync: 1 });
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
