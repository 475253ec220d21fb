import { FormatError, isArray, isObject, type JsonObject, parseJson } from '@svc-trust/encoding';
import { type LogEntry, TDW, WEBVH } from './entry';
import { underRule } from './errors';

export const MAX_DID_LOG_BYTES = 1024 * 1024;

/** Reads the lines of a log and checks their layout. Nothing is verified yet. */
export function parseLog(text: string): LogEntry[] {
  const lines = text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== '');
  if (lines.length === 0) throw new FormatError('the DID log is empty');
  refuseRepackaged(lines);
  return lines.map((line, index) => underRule(index + 1, 'format', () => parseEntry(line, index + 1)));
}

/** Editors and HTTP clients repackage logs; a JSON syntax error would not tell the user that. */
function refuseRepackaged([first = '', second]: string[]): void {
  if (first.startsWith('"')) {
    throw new FormatError('the DID log is wrapped in a JSON string; send the raw text of the file');
  }
  if (second !== undefined && /[[{,]$/.test(first)) {
    throw new FormatError(
      'the DID log is pretty-printed; JSON Lines needs each entry on one line (`jq -c .` restores that)',
    );
  }
  if (/^\[\s*[[{]/.test(first)) {
    throw new FormatError(
      'the DID log is wrapped in a JSON array; JSON Lines has one entry a line, with no list around',
    );
  }
}

function parseEntry(line: string, number: number): LogEntry {
  const json = parseJson(line, 'the line');
  if (isArray(json)) {
    if (json.length !== 4 && json.length !== 5)
      throw new FormatError(`a ${TDW} entry is an array of five items`);
    const [versionId, versionTime, parameters, content, proofs] = json;
    const head = readHead({ versionId, versionTime, parameters }, proofs);
    return { number, line, method: TDW, ...head, content: readContent(content), body: json.slice(0, 4) };
  }
  if (!isObject(json)) throw new FormatError(`an entry is an array (${TDW}) or an object (${WEBVH})`);
  const { proof, ...body } = json;
  const head = readHead(body, isObject(proof) ? [proof] : proof);
  if (!isObject(body.state)) throw new FormatError('"state" must hold the DID document');
  return { number, line, method: WEBVH, ...head, content: { value: body.state }, body };
}

function readHead(
  { versionId, versionTime, parameters }: JsonObject,
  proofs: unknown = [],
): Pick<LogEntry, 'versionId' | 'versionTime' | 'parameters' | 'proofs'> {
  if (typeof versionId !== 'string') throw new FormatError('versionId must be a string');
  if (typeof versionTime !== 'string') throw new FormatError('versionTime must be a string');
  if (!isObject(parameters)) throw new FormatError('the parameters must be an object');
  if (!isArray(proofs) || !proofs.every(isObject))
    throw new FormatError('the proofs must be an array of objects');
  return { versionId, versionTime, parameters, proofs };
}

function readContent(content: unknown): LogEntry['content'] {
  if (isObject(content) && Object.keys(content).length === 1) {
    if (isObject(content.value)) return { value: content.value };
    if (isArray(content.patch)) return { patch: content.patch };
  }
  throw new FormatError('the fourth item must be {"value": <DID document>} or {"patch": [...]}');
}
