import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { decodeText, FormatError, quote } from '@svc-trust/encoding';

const CAUSES: Partial<Record<string, string>> = {
  ENOENT: 'it does not exist',
  EISDIR: 'it is a folder, as a mount of a missing file becomes',
  EACCES: 'this user may not read it',
  ERR_INVALID_FILE_URL_HOST: 'an absolute path needs file:/ or file:///, not two slashes',
};

/** `location` is a path. Deployments that come from Spring put `file:` in front of it. */
export function readBinaryFile(location: string): Buffer {
  try {
    return readFileSync(
      location.startsWith('file:/') ? fileURLToPath(location) : location.replace(/^file:/, ''),
    );
  } catch (error) {
    // Someone who puts a key where its path belongs must not find the key in a log.
    const shown = /-----|[{\n]/.test(location) ? 'that it names' : quote(location);
    const code = String((error as { code?: string }).code);
    const cause = /^(classpath|https?):/.test(location)
      ? 'only a path on this machine is read'
      : CAUSES[code];
    throw new FormatError(`the file ${shown} cannot be read (${code})${cause ? `: ${cause}` : ''}`);
  }
}

export const readTextFile = (location: string): string =>
  decodeText(readBinaryFile(location), `the file ${quote(location)}`);
