import { FormatError, quote } from '@svc-trust/encoding';
import * as z from 'zod';
import { type LogEntry, multihash, TDW, WEBVH } from './entry';
import { DidLogError } from './errors';
import type { LogParameters, WitnessRule } from './log-state';

// These lists carry forward and are looked at for every later entry, so their size is bounded.
const MAX_KEYS = 100;
const short = z.string().max(500);
const strings = z.array(short).max(MAX_KEYS);
const common = {
  scid: z.string().optional(),
  updateKeys: strings.nullish(),
  nextKeyHashes: strings.nullish(),
  portable: z.boolean().nullish(),
  deactivated: z.boolean().nullish(),
  ttl: z.number().nonnegative().nullish(),
};
const unsupported = `witnesses are supported for ${WEBVH} only`;

const SCHEMAS = {
  [TDW]: z.strictObject({
    ...common,
    method: z.enum([TDW, 'did:webvh:0.3']).optional(),
    prerotation: z.boolean().nullish(),
    // Some tools spell out that there are no witnesses.
    witness: z.strictObject({}, unsupported).nullish(),
    witnesses: z.array(z.unknown()).max(0, unsupported).nullish(),
    witnessThreshold: z.literal(0, unsupported).nullish(),
  }),
  [WEBVH]: z.strictObject({
    ...common,
    method: z.literal(WEBVH).optional(),
    watchers: strings.nullish(),
    witness: z
      .strictObject({
        threshold: z.int().optional(),
        witnesses: z
          .array(z.looseObject({ id: short.startsWith('did:key:') }))
          .max(MAX_KEYS)
          .optional(),
      })
      .nullish(),
  }),
};

type Given = z.infer<(typeof SCHEMAS)[typeof WEBVH]> | z.infer<(typeof SCHEMAS)[typeof TDW]>;

/** Absent keeps the value in force; null goes back to the default. */
function carry<Value>(given: Value | null | undefined, inForce: Value | undefined, fallback: Value): Value {
  return given === undefined ? (inForce ?? fallback) : (given ?? fallback);
}

export function applyParameters(entry: LogEntry, before: LogParameters | undefined): LogParameters {
  const given = readParameters(entry);
  const scid = before?.scid ?? given.scid;
  if (scid === undefined || (!before && (!given.method || !given.updateKeys?.length))) {
    throw new FormatError('the first entry needs method, scid and at least one key in updateKeys');
  }
  if (before && given.scid !== undefined && (entry.method === WEBVH || given.scid !== scid)) {
    throw new FormatError('scid belongs in the first entry only');
  }
  if (before && given.portable && !before.portable) {
    throw new FormatError('portable can be switched on in the first entry only');
  }
  const nextKeyHashes = carry(given.nextKeyHashes, before?.nextKeyHashes, []);
  const flag = 'prerotation' in given ? given.prerotation : undefined;
  return {
    scid,
    updateKeys: carry(given.updateKeys, before?.updateKeys, []),
    nextKeyHashes,
    prerotation: entry.method === WEBVH ? nextKeyHashes.length > 0 : carry(flag, before?.prerotation, false),
    portable: carry(given.portable, before?.portable, false),
    deactivated: given.deactivated === true,
    witness: given.witness === undefined ? (before?.witness ?? null) : readWitnessRule(given.witness),
    ttl: carry<number | undefined>(given.ttl, before?.ttl, undefined),
  };
}

function readParameters({ method, parameters }: LogEntry): Given {
  const result = SCHEMAS[method].safeParse(parameters);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (issue?.code === 'unrecognized_keys' && issue.path.length === 0) {
    throw new FormatError(`${method} has no parameter ${quote(issue.keys[0])}`);
  }
  throw new FormatError(`${String(issue?.path.join('.'))}: ${String(issue?.message.slice(0, 200))}`);
}

function readWitnessRule(
  given: { threshold?: number; witnesses?: { id: string }[] } | null,
): WitnessRule | null {
  const { threshold = 0, witnesses = [] } = given ?? {};
  if (threshold === 0 && witnesses.length === 0) return null;
  const ids = witnesses.map(({ id }) => id);
  if (new Set(ids).size !== ids.length) throw new FormatError('witness.witnesses names a witness twice');
  if (threshold < 1 || threshold > ids.length) {
    throw new FormatError(`witness.threshold must be from 1 to the number of witnesses, ${ids.length}`);
  }
  return { threshold, ids };
}

/** Under pre-rotation, new update keys must be the ones that the log committed to. */
export function checkPrerotation(entry: LogEntry, before: LogParameters, after: LogParameters): void {
  if (!before.prerotation) return;
  const refuse = (reason: string): DidLogError => new DidLogError(entry.number, 'prerotation', reason);
  const { updateKeys, nextKeyHashes } = entry.parameters;
  if (entry.method === TDW) {
    if (!after.prerotation) throw refuse('prerotation cannot be switched off');
    if (updateKeys === undefined) {
      // Otherwise a stolen current key could swap the commitment, and then rotate to the thief's key.
      if (after.nextKeyHashes.join() === before.nextKeyHashes.join()) return;
      throw refuse('nextKeyHashes can change only together with updateKeys');
    }
  }
  if (updateKeys === undefined || (nextKeyHashes === undefined && !after.deactivated)) {
    throw refuse('the entry must state both updateKeys and nextKeyHashes');
  }
  const committed = new Set(before.nextKeyHashes);
  const uncommitted = after.updateKeys.find((key) => !committed.has(multihash(key)));
  if (uncommitted !== undefined)
    throw refuse(`the update key ${quote(uncommitted)} is not in the previous nextKeyHashes`);
}
