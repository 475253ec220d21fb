import { isDeepStrictEqual } from 'node:util';
import {
  checkDocuments,
  checkWitnesses,
  isDidAt,
  type LogEntry,
  type LogState,
  MAX_DID_LOG_BYTES,
  parseLog,
  parseWitnessFile,
  verifyLog,
} from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import { type Upload, type VerifiedUpload } from '../entries/upload';
import type { Registry } from '../registry';
import { type IdentifierEntry, identifierUrl, logStateOf } from './store';

const MEDIA_TYPES = ['application/jsonl+json', 'application/jsonl', 'application/x-ndjson', 'text/plain'];

export function logUpload(registry: Registry): Upload<IdentifierEntry> {
  return {
    entries: registry.identifiers,
    field: 'file',
    action: 'did_log.uploaded',
    body: { mediaTypes: MEDIA_TYPES, maxBytes: MAX_DID_LOG_BYTES, what: 'the DID log' },
    verify: (text, entry) => verifyUpload(registry, text, entry),
  };
}

function verifyUpload(
  registry: Registry,
  text: string,
  entry: IdentifierEntry,
): VerifiedUpload<IdentifierEntry> {
  const uploaded = parseLog(text);
  const stored = entry.file ? parseLog(entry.file.content) : [];
  const diverging = stored.find((old, index) => !isSameEntry(old, uploaded[index]));
  if (entry.file && !diverging && uploaded.length === stored.length) return { content: entry.file.content };

  // A log that diverges is verified whole, so that a broken one is called broken and not a conflict.
  const notAfter = new Date(Date.now() + registry.settings.CLOCK_SKEW_SEC * 1000);
  const state = verifyLog(uploaded, { notAfter, verified: diverging ? undefined : logStateOf(entry) });
  checkLocation(state, identifierUrl(registry.settings.EXTERNAL_URL, entry._id));
  if (diverging) {
    const detail = `the log must start with the stored entries, but lacks or changes entry ${diverging.number}; fetch did.jsonl and append to it`;
    throw new ApiError(409, 'conflict', detail);
  }
  const added = uploaded.slice(stored.length);
  checkDocuments(added, state);
  checkWitnesses(state, uploaded, parseWitnessFile(entry.witnessFile?.content ?? '[]'));

  const content =
    [...stored, ...added].map(({ line }) => line).join('\n') + (/\n\s*$/.test(text.slice(-100)) ? '\n' : '');
  if (Buffer.byteLength(content) > MAX_DID_LOG_BYTES)
    throw new FormatError('the DID log exceeds the size limit of 1 MiB');
  const { did, versionId, deactivated } = state;
  return {
    content,
    fields: { did, versionId, deactivated, verified: JSON.stringify(state) },
    details: { did, version_id: versionId },
  };
}

function isSameEntry(stored: LogEntry, uploaded: LogEntry | undefined): boolean {
  return (
    stored.line === uploaded?.line ||
    isDeepStrictEqual([stored.body, stored.proofs], [uploaded?.body, uploaded?.proofs])
  );
}

function checkLocation({ did }: LogState, url: string): void {
  if (isDidAt(did, url)) return;
  throw new FormatError(
    `the DID ${did} does not point at this entry; create the log with --identifier-registry-url ${url}`,
  );
}
