import { FormatError, isArray, isObject, type JsonObject, parseJson } from '@svc-trust/encoding';
import type { LogEntry } from './entry';
import { DidLogError } from './errors';
import type { LogState } from './log-state';
import { isSignedWith, signingKeyOf } from './proofs';

export const WITNESS_FILE = 'did-witness.json';

export interface WitnessApproval {
  versionId: string;
  proof: JsonObject[];
}

export function parseWitnessFile(text: string): WitnessApproval[] {
  const approvals = parseJson(text, WITNESS_FILE);
  if (isArray(approvals) && approvals.every(isApproval)) return approvals;
  throw new FormatError(`${WITNESS_FILE} must be an array of {"versionId": "…", "proof": [{…}]}`);
}

function isApproval(item: unknown): item is WitnessApproval {
  return (
    isObject(item) && typeof item.versionId === 'string' && isArray(item.proof) && item.proof.every(isObject)
  );
}

/** Approving an entry approves all earlier ones, so only each witness's latest sound approval counts. */
export function checkWitnesses(
  { witnessDuties }: LogState,
  entries: readonly LogEntry[],
  approvals: readonly WitnessApproval[],
): void {
  if (witnessDuties.length === 0) return;
  const witnesses = new Set(witnessDuties.flatMap(({ ids }) => ids));
  const numbers = new Map(entries.map(({ versionId, number }) => [versionId, number]));
  const approvedThrough = new Map<string, number>();
  // Files grow at the end, so reading backwards usually verifies one signature a witness.
  for (const { versionId, proof: proofs } of approvals.toReversed()) {
    // An approval of a version that is not in the log yet is normal: the file is published first.
    const number = numbers.get(versionId) ?? 0;
    for (const proof of proofs) {
      const key = signingKeyOf(proof) ?? '';
      const id = `did:key:${key}`;
      if (witnesses.has(id) && number > (approvedThrough.get(id) ?? 0) && approves(key, versionId, proof)) {
        approvedThrough.set(id, number);
      }
    }
  }
  for (const { entry, threshold, ids } of witnessDuties) {
    const count = ids.filter((id) => (approvedThrough.get(id) ?? 0) >= entry).length;
    if (count < threshold) {
      throw new DidLogError(
        entry,
        'witness',
        `${WITNESS_FILE} has ${count} of the ${threshold} approvals needed`,
      );
    }
  }
}

function approves(key: string, versionId: string, proof: JsonObject): boolean {
  try {
    return proof.proofPurpose === 'assertionMethod' && isSignedWith(key, { versionId }, proof);
  } catch (error) {
    if (error instanceof FormatError) return false;
    throw error;
  }
}
