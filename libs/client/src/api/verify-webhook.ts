import { Webhook } from 'standardwebhooks';
import { InvalidWebhook } from './errors';
import type { WebhookEvent } from './generated/types';

/**
 * Returns the event, if it is signed with the endpoint's secret and is at most five minutes old.
 * `body` is the request's body as it arrived, before any JSON parser.
 */
export function verifyWebhook(
  body: string | Uint8Array,
  headers: Record<string, string | string[] | undefined> | Headers,
  secret: string,
): WebhookEvent {
  if (typeof body !== 'string' && !ArrayBuffer.isView(body))
    throw new TypeError(
      "the signature covers the raw body; in Express, read it with express.raw({ type: '*/*' })",
    );
  const webhook = new Webhook(secret);
  const byName =
    headers instanceof Headers ? Object.fromEntries(headers) : (headers as Record<string, string>);
  try {
    return webhook.verify(Buffer.from(body).toString(), byName) as WebhookEvent;
  } catch (error) {
    throw new InvalidWebhook(`the webhook is refused: ${(error as Error).message}`, { cause: error });
  }
}
