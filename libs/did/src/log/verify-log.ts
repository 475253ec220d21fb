import { canonicalJson } from '@svc-trust/crypto';
import { FormatError, isArray, type JsonObject, quote } from '@svc-trust/encoding';
import * as z from 'zod';
import { parseDid } from '../did-url';
import { computeVersionId, type LogEntry, multihash, SCID_PLACEHOLDER, WEBVH, withVersionId } from './entry';
import { DidLogError, type LogRule, underRule } from './errors';
import type { LogParameters, LogState } from './log-state';
import { applyParameters, checkPrerotation } from './parameters';
import { applyPatch } from './patch';
import { checkProofs } from './proofs';

const timestamp = z.iso.datetime({ offset: true });

export interface VerifyLogOptions {
  /** The latest acceptable versionTime: now, plus the leeway for other people's clocks. */
  notAfter: Date;
  /** The state after the log's first entries, if those are known to be sound. Only the rest is verified. */
  verified?: LogState;
}

/** Verifies a log's entries. Witness approval is a step of its own: see `checkWitnesses`. */
export function verifyLog(entries: readonly LogEntry[], { notAfter, verified }: VerifyLogOptions): LogState {
  let state = verified;
  for (const entry of entries.slice(verified?.entryCount)) {
    state = underRule(entry.number, 'format', () => verifyEntry(entry, state, notAfter));
  }
  if (!state) throw new FormatError('the DID log is empty');
  return state;
}

function verifyEntry(entry: LogEntry, before: LogState | undefined, notAfter: Date): LogState {
  const { number, method, versionId, versionTime } = entry;
  const check = <Result>(rule: LogRule, run: () => Result): Result => underRule(number, rule, run);
  if (before?.deactivated)
    throw new DidLogError(number, 'after-deactivation', 'nothing may follow a deactivation');
  if (before && before.method !== method)
    throw new FormatError(`a ${method} entry follows a ${before.method} one`);

  const parameters = check('parameters', () => applyParameters(entry, before));
  if (!before) check('scid', () => checkScid(entry, parameters.scid));
  check('entry-hash', () => checkVersionId(entry, before?.versionId ?? parameters.scid));
  check('time', () => checkTime(versionTime, before?.versionTime, notAfter));
  if (before) checkPrerotation(entry, before, parameters);
  const { document, patchedBytes } = check('document', () => documentOf(entry, before));
  const did = check('document', () => didOf(entry, document, parameters.scid));
  if (before && did !== before.did) check('portability', () => checkMove(before, parameters, document));
  // In 1.0, pre-rotation has the newly revealed keys sign. Otherwise an entry cannot authorise itself.
  const signers = !before || (method === WEBVH && before.prerotation) ? parameters : before;
  checkProofs(entry, document, signers.updateKeys);

  const witnessDuties = addWitnessDuty(number, before, parameters);
  return {
    ...parameters,
    method,
    did,
    document,
    entryCount: number,
    versionId,
    versionTime,
    witnessDuties,
    patchedBytes,
  };
}

function checkScid({ body }: LogEntry, scid: string): void {
  if (!/^Qm\w{44}$/.test(scid)) throw new FormatError(`the SCID ${quote(scid)} is not a SHA-256 multihash`);
  const template = canonicalJson(withVersionId(body, SCID_PLACEHOLDER)).replaceAll(scid, SCID_PLACEHOLDER);
  if (multihash(template) !== scid) {
    throw new FormatError(`the SCID ${scid} is not the hash of the first entry; was the entry edited?`);
  }
}

function checkVersionId({ number, body, versionId }: LogEntry, predecessor: string): void {
  if (!versionId.startsWith(`${number}-`)) {
    throw new FormatError(
      `the versionId ${quote(versionId)} must start with "${number}-"; is a line missing or repeated?`,
    );
  }
  if (versionId !== computeVersionId(body, number, predecessor)) {
    throw new FormatError(
      `the versionId ${quote(versionId)} is not the hash of the entry; was the entry edited?`,
    );
  }
}

function checkTime(versionTime: string, previous: string | undefined, notAfter: Date): void {
  if (!timestamp.safeParse(versionTime).success) {
    throw new FormatError(`versionTime ${quote(versionTime)} is not an ISO 8601 time with a zone`);
  }
  const time = Date.parse(versionTime);
  if (time > notAfter.getTime()) throw new FormatError(`versionTime ${quote(versionTime)} is in the future`);
  // The standard wants rising times, but published logs have equal ones.
  if (previous !== undefined && time < Date.parse(previous)) {
    throw new FormatError(`versionTime ${quote(versionTime)} is before that of the previous entry`);
  }
}

function documentOf(
  { content }: LogEntry,
  before: LogState | undefined,
): Pick<LogState, 'document' | 'patchedBytes'> {
  if ('value' in content) return { document: content.value, patchedBytes: before?.patchedBytes ?? 0 };
  if (!before) throw new FormatError('the first entry needs a whole document, not a patch');
  return applyPatch(before.document, content.patch, before.patchedBytes);
}

function didOf({ method }: LogEntry, { id }: JsonObject, scid: string): string {
  if (typeof id !== 'string') throw new FormatError('the document has no id');
  const parts = parseDid(id);
  if (parts.scid !== scid) throw new FormatError(`the id ${quote(id)} does not carry the log's SCID ${scid}`);
  if (method === WEBVH && parts.prefix !== 'webvh')
    throw new FormatError(`a ${WEBVH} id starts with did:webvh:`);
  return id;
}

function checkMove(before: LogState, after: LogParameters, { alsoKnownAs }: JsonObject): void {
  if (!before.portable || !after.portable)
    throw new FormatError('the id changes, but the DID is not portable');
  if (!isArray(alsoKnownAs) || !alsoKnownAs.includes(before.did)) {
    throw new FormatError(`a moved DID must list ${before.did} in alsoKnownAs`);
  }
}

/** A first list of witnesses governs its own entry; a replacement needs the approval of the old list. */
function addWitnessDuty(
  entry: number,
  before: LogState | undefined,
  after: LogParameters,
): LogState['witnessDuties'] {
  const duties = before?.witnessDuties ?? [];
  const rule = before?.witness ?? after.witness;
  if (!rule) return duties;
  const last = duties.at(-1);
  const sameRule =
    last?.threshold === rule.threshold && (last.ids === rule.ids || last.ids.join() === rule.ids.join());
  return [...(sameRule ? duties.slice(0, -1) : duties), { ...rule, entry }];
}
