import { type Certificate, isoSeconds, parseCertificates } from '@svc-trust/crypto';
import { decodeText, FormatError, showBytes } from '@svc-trust/encoding';
import { readEtsiJson } from './etsi-119-602';
import { readEtsiXml } from './etsi-119-612';
import type { ListContent, ListReader } from './list-content';
import { readVical } from './vical';

export const MAX_TRUSTED_LIST_BYTES = 4 * 1024 * 1024;

export const LIST_FORMATS = ['etsi-119-602', 'etsi-119-612', 'vical', 'pem'] as const;
export type ListFormat = (typeof LIST_FORMATS)[number];

/** Nothing signs it, so it is as trustworthy as the place that it is read from. */
const readPem: ListReader = (bytes) => {
  const services = parseCertificates(decodeText(bytes, 'it')).map((certificate, party) => ({
    party,
    certificates: [certificate],
  }));
  return Promise.resolve({ services, skipped: [] });
};

const READERS: Record<ListFormat, ListReader> = {
  'etsi-119-602': readEtsiJson,
  'etsi-119-612': readEtsiXml,
  vical: readVical,
  pem: readPem,
};

/** Throws a FormatError unless a pinned certificate vouches for the list, and the list is current. */
export async function readTrustedList(
  bytes: Buffer,
  format: ListFormat,
  pinned: readonly Certificate[],
  at: Date,
): Promise<ListContent> {
  if (bytes.length > MAX_TRUSTED_LIST_BYTES)
    throw new FormatError(`it exceeds the limit of ${showBytes(MAX_TRUSTED_LIST_BYTES)}`);
  const content = await READERS[format](bytes, { pinned, at });
  checkCurrent(content, at);
  return content;
}

export function checkCurrent({ nextUpdate }: Pick<ListContent, 'nextUpdate'>, at: Date): void {
  if (nextUpdate && nextUpdate <= at)
    throw new FormatError(`it is past its next update, ${isoSeconds(nextUpdate)}`);
}
