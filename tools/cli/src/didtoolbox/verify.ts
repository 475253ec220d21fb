import { dirname, join } from 'node:path';
import { directAccess } from '@svc-trust/client';
import { checkWitnesses, fetchLogState, parseWitnessFile, WITNESS_FILE } from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';
import { note, readFile } from '../terminal';
import { verifyText } from './log-files';

const pretty = (value: unknown): string => JSON.stringify(value, undefined, 2);

export function verify(
  path: string,
  { witnessFile = join(dirname(path), WITNESS_FILE) }: { witnessFile?: string },
): string {
  const { entries, state } = readFile(path, verifyText);
  if (state.witnessDuties.length > 0) checkWitnesses(state, entries, readFile(witnessFile, parseWitnessFile));
  const { did, method, versionId, versionTime, deactivated, updateKeys, document } = state;
  return pretty({ did, method, versionId, versionTime, deactivated, updateKeys, document });
}

export async function resolve(
  given: string,
  { allowInsecureLoopback }: { allowInsecureLoopback: boolean },
): Promise<string> {
  const did = given.trim().replace(/#.*$/, '');

  if (!allowInsecureLoopback && /:localhost(%3A|:|$)/i.test(did))
    note('For a registry on plain http, add --allow-insecure-loopback.');
  const { deactivated, document } = await fetchLogState(did, directAccess(allowInsecureLoopback));
  if (deactivated) throw new FormatError(`${did} is deactivated`);
  return pretty(document);
}
