import { createHash } from 'node:crypto';
import { base58 } from '@scure/base';
import { canonicalJson } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';

export const TDW = 'did:tdw:0.3';
export const WEBVH = 'did:webvh:1.0';
export type MethodVersion = typeof TDW | typeof WEBVH;

export const SCID_PLACEHOLDER = '{SCID}';

/** What an entry's hash covers: the first four items in 0.3, and all but `proof` in 1.0. */
export type EntryBody = unknown[] | JsonObject;

/** One line of a log, in either method's layout. */
export interface LogEntry {
  readonly number: number;
  readonly line: string;
  readonly method: MethodVersion;
  readonly versionId: string;
  readonly versionTime: string;
  readonly parameters: JsonObject;
  readonly content: { value: JsonObject } | { patch: unknown[] };
  readonly proofs: JsonObject[];
  /** Kept as parsed: a hash over a typed copy would miss what the type leaves out. */
  readonly body: EntryBody;
}

export function withVersionId(body: EntryBody, versionId: string): EntryBody {
  return Array.isArray(body) ? [versionId, ...body.slice(1)] : { ...body, versionId };
}

/** SHA-256 as a multihash in base58btc. */
export function multihash(text: string): string {
  return base58.encode(
    Buffer.concat([Buffer.from([0x12, 0x20]), createHash('sha256').update(text).digest()]),
  );
}

/** `predecessor` is the previous versionId, or the SCID for the first entry. */
export function computeVersionId(body: EntryBody, number: number, predecessor: string): string {
  return `${number}-${multihash(canonicalJson(withVersionId(body, predecessor)))}`;
}

export function serializeLog(entries: readonly LogEntry[]): string {
  return entries.map(({ line }) => `${line}\n`).join('');
}
