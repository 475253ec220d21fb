import { FormatError, isArray, isObject } from '@svc-trust/encoding';
import { DidDocument } from '../document/did-document';
import type { LogEntry } from './entry';
import { underRule } from './errors';
import type { LogState } from './log-state';

/** What a publisher checks beyond the log's soundness: no entry gives a private key away, and the keys can be used. */
export function checkDocuments(entries: readonly LogEntry[], state: LogState): void {
  for (const { number, content } of entries) {
    underRule(number, 'document', () => {
      if (holdsPrivateKey(content))
        throw new FormatError('it holds a private key (a JWK with "d"); replace that key');
    });
  }
  underRule(state.entryCount, 'document', () => new DidDocument(state.did, state.document).checkKeys());
}

function holdsPrivateKey(value: unknown): boolean {
  if (isArray(value)) return value.some(holdsPrivateKey);
  return isObject(value) && (('kty' in value && 'd' in value) || Object.values(value).some(holdsPrivateKey));
}
