import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { type FetchAnswer, FetchError, type FetchRequest } from '@svc-trust/did';
import { quote } from '@svc-trust/encoding';
import { type Dispatcher, request } from 'undici';

/** One request and its answer, within the size cap. */
export async function exchange(
  url: URL,
  options: FetchRequest,
  dispatcher: Dispatcher,
  signal: AbortSignal,
): Promise<FetchAnswer> {
  const { method = 'GET', body, maxBytes } = options;
  const headers = { 'user-agent': 'svc-trust', ...options.headers };
  const answer = await request(url, { method, headers, body, dispatcher, signal });
  const flat = Object.fromEntries(
    Object.entries(answer.headers).map(([name, value]) => [name, value?.toString()]),
  );
  if (maxBytes === 0) {
    // The status is the answer; a body that drags on must not turn it into a failure.
    await answer.body.dump({ limit: 64 * 1024 }).catch(() => undefined);
    return { status: answer.statusCode, headers: flat, body: Buffer.alloc(0) };
  }
  const bytes = await readCapped(answer, maxBytes);
  return {
    status: answer.statusCode,
    headers: flat,
    body: inflate(bytes, flat['content-encoding'], maxBytes),
  };
}

async function readCapped({ body }: Dispatcher.ResponseData, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw new FetchError(`the answer exceeds the limit of ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** We ask for no compression, but some CDNs apply it anyway. */
function inflate(bytes: Buffer, encoding: string | undefined, maxOutputLength: number): Buffer {
  if (!encoding || encoding === 'identity' || bytes.length === 0) return bytes;
  try {
    return (encoding === 'br' ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength });
  } catch {
    throw new FetchError(
      `the answer does not inflate as ${quote(encoding)} within the limit of ${maxOutputLength} bytes`,
    );
  }
}
