import { canonicalJson, encodeEd25519Multikey, isoSeconds, type Signer } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { didAt } from '../did-url';
import { buildDocument, DID_CONTEXT, type DocumentKeys } from '../document/build-document';
import {
  computeVersionId,
  type EntryBody,
  type MethodVersion,
  multihash,
  SCID_PLACEHOLDER,
  TDW,
  withVersionId,
} from './entry';
import type { LogState } from './log-state';
import { signWithDidKey } from './proofs';

export interface NewLog {
  /** Where the log will be published. */
  url: string;
  method: MethodVersion;
  keys: DocumentKeys;
  signer: Signer;
  /** Parameters beyond the defaults, which make the signer's key the only update key. */
  parameters?: JsonObject;
  /** Members of the document in place of its `@context`. */
  heading?: JsonObject;
  now: Date;
}

export interface NextEntry {
  parameters: JsonObject;
  document: JsonObject;
  signer: Signer;
  now: Date;
}

interface Draft {
  versionTime: string;
  parameters: JsonObject;
  document: JsonObject;
}

/** Returns the DID and the first line of its log. */
export async function createLog(log: NewLog): Promise<{ did: string; line: string }> {
  const { url, method, keys, signer, now } = log;
  const updateKeys = [encodeEd25519Multikey(signer.publicKey)];
  const didWith = (scid: string): string => didAt(url, method === TDW ? 'tdw' : 'webvh', scid);
  const draftWith = (scid: string): Draft => ({
    versionTime: isoSeconds(now),
    parameters: { method, scid, updateKeys, portable: false, ...log.parameters },
    document: { ...(log.heading ?? { '@context': DID_CONTEXT }), ...buildDocument(didWith(scid), keys) },
  });
  const scid = multihash(canonicalJson(bodyOf(method, draftWith(SCID_PLACEHOLDER))));
  return { did: didWith(scid), line: await signEntry(method, draftWith(scid), 1, scid, signer) };
}

/** Returns the line that follows `state`. Its time is at least a second after the previous one. */
export function appendEntry(
  state: LogState,
  { parameters, document, signer, now }: NextEntry,
): Promise<string> {
  const versionTime = isoSeconds(new Date(Math.max(now.getTime(), Date.parse(state.versionTime) + 1000)));
  const draft = { versionTime, parameters, document };
  return signEntry(state.method, draft, state.entryCount + 1, state.versionId, signer);
}

function bodyOf(method: MethodVersion, { versionTime, parameters, document }: Draft): EntryBody {
  return method === TDW
    ? [SCID_PLACEHOLDER, versionTime, parameters, { value: document }]
    : { versionId: SCID_PLACEHOLDER, versionTime, parameters, state: document };
}

async function signEntry(
  method: MethodVersion,
  draft: Draft,
  number: number,
  predecessor: string,
  signer: Signer,
): Promise<string> {
  const unnumbered = bodyOf(method, draft);
  const versionId = computeVersionId(unnumbered, number, predecessor);
  const body = withVersionId(unnumbered, versionId);
  const created = draft.versionTime;
  if (Array.isArray(body)) {
    const fields = { created, proofPurpose: 'authentication', challenge: versionId };
    return JSON.stringify([...body, [await signWithDidKey(draft.document, fields, signer)]]);
  }
  const proof = await signWithDidKey(body, { created, proofPurpose: 'assertionMethod' }, signer);
  return JSON.stringify({ ...body, proof: [proof] });
}
