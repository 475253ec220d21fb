import { decryptIsoResponse, encodeDeviceResponse, readDocuments } from '@svc-trust/credentials';
import type { DecryptionOptions } from '@svc-trust/crypto';
import {
  cborText,
  FormatError,
  isObject,
  type JsonObject,
  parseJsonObject,
  quote,
} from '@svc-trust/encoding';
import { anyObject } from '@svc-trust/validation';
import type { Verification } from '@svc-trust/verifications';
import * as z from 'zod';
import { ISO_PROTOCOL, type IsoSession, isoSessionOf, openIdProtocolOf } from '../requests/browser-requests';
import { browserChannel } from './channel';
import { readBrowserData, readDcql } from './read-submission';
import type { Answer } from './take-submission';

export const browserResponse = z.object({ protocol: z.string(), data: anyObject }).meta({
  id: 'BrowserResponse',
  description: 'What navigator.credentials.get gave.',
});

/** A FormatError here decides nothing. */
export async function readBrowserResponse(
  text: string,
  verification: Verification,
  decryption: DecryptionOptions,
): Promise<Answer> {
  const { request } = verification;
  const { origin } = request;
  if (!origin)
    throw new FormatError('this verification was created without an origin, so a browser cannot answer it');
  const { protocol, data: given } = parseJsonObject(text, 'the body');
  // Browsers have passed it on as JSON text too.
  const data = typeof given === 'string' ? parseJsonObject(given, 'data') : given;
  if (!isObject(data)) throw new FormatError("data: must be the object in the browser's credential");

  const channel = browserChannel(verification, origin);
  if (protocol === openIdProtocolOf(request))
    return { channel, submission: readBrowserData(data, verification, decryption) };
  const session = isoSessionOf(verification, origin);
  if (protocol !== ISO_PROTOCOL || !session) {
    const offered = [openIdProtocolOf(request), ...(session ? [ISO_PROTOCOL] : [])];
    throw new FormatError(`protocol: ${quote(protocol)} was not offered; send ${offered.join(' or ')}`);
  }
  return {
    channel: { ...channel, sessionTranscript: () => session.transcript, readerKey: session.key },
    submission: readDcql(await isoVpToken(data, session), {}, request),
  };
}

/** The one DeviceResponse has all documents. Each goes into one of its own, under the query for its doctype. */
async function isoVpToken(
  { response }: JsonObject,
  { query, key, transcript }: IsoSession,
): Promise<JsonObject> {
  if (typeof response !== 'string') throw new FormatError('data.response: must be a string');
  const plain = await decryptIsoResponse(response, key, transcript).catch((error: unknown) => {
    throw error instanceof FormatError ? new FormatError(`data.response: ${error.message}`) : error;
  });
  const fallback = query.credentials[0]?.id ?? '';
  const tokens = new Map<string, string[]>();
  try {
    for (const document of readDocuments(plain)) {
      const docType = cborText(document.get('docType'), 'docType');
      const id = query.credentials.find(({ meta }) => meta.doctype_value === docType)?.id ?? fallback;
      const list = tokens.get(id) ?? [];
      list.push(encodeDeviceResponse([document]).toString('base64url'));
      tokens.set(id, list);
    }
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    // Checked like any presentation, it fails with the same code as on the other channels.
    return { [fallback]: [plain.toString('base64url')] };
  }
  return Object.fromEntries(tokens);
}
