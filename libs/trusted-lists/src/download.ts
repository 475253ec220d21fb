import { checkFound, type Fetch } from '@svc-trust/did';
import { readBinaryFile } from '@svc-trust/settings';
import { type ListSource, MAX_TRUSTED_LIST_BYTES } from '@svc-trust/trust';

const TIMEOUT_MS = 20_000;
const MAX_REDIRECTS = 3;

export async function download({ url, file = '', format }: ListSource, fetch: Fetch): Promise<Buffer> {
  if (url === undefined) return readBinaryFile(file);
  // Only its https vouches for a pem list, and a redirect could leave that.
  const maxRedirects = format === 'pem' ? 0 : MAX_REDIRECTS;
  const answer = await fetch(url, { maxBytes: MAX_TRUSTED_LIST_BYTES, maxRedirects, timeoutMs: TIMEOUT_MS });
  checkFound(answer, url);
  return answer.body;
}
