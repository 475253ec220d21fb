import { checkWitnesses, parseLog, parseWitnessFile, WITNESS_FILE } from '@svc-trust/did';
import type { Upload } from '../entries/upload';
import type { Registry } from '../registry';
import { type IdentifierEntry, logStateOf } from './store';

/** The file is uploaded before the entries that it approves, and must go on approving the stored log. */
export function witnessFileUpload(registry: Registry): Upload<IdentifierEntry> {
  return {
    entries: registry.identifiers,
    field: 'witnessFile',
    action: 'witness_file.uploaded',
    body: { mediaTypes: ['application/json', 'text/plain'], what: WITNESS_FILE },
    verify: (text, entry) => {
      const approvals = parseWitnessFile(text);
      const state = logStateOf(entry);
      if (state && entry.file) checkWitnesses(state, parseLog(entry.file.content), approvals);
      return { content: JSON.stringify(approvals) };
    },
  };
}
