import { Webhook } from 'standardwebhooks';
import { InvalidWebhook } from './errors';
import type { NewOffer, WebhookEvent } from './generated/types';

type RequestHeaders = Record<string, string | string[] | undefined> | Headers;

/**
 * Returns the event, if it is signed with the endpoint's secret and is at most five minutes old.
 * `body` is the request's body as it arrived, before any JSON parser.
 */
export function verifyWebhook(
  body: string | Uint8Array,
  headers: RequestHeaders,
  secret: string,
): WebhookEvent {
  return verify(body, headers, secret) as WebhookEvent;
}

/** What the issuer sends to CLAIMS_CALLBACK_URL. Answer with a `ClaimsAnswer`, with 202 to defer, or with 403. */
export interface ClaimsRequest {
  reason: 'issuance' | 'renewal';
  /** The id of the credential type. */
  type: string;
  /** A renewal may have only `iss` and `sub`, and has none if nobody signed in. */
  id_token_claims?: { iss: string; sub: string } & Record<string, unknown>;
  management_id: string;
  /** Those that the offer, or an earlier answer, has given. */
  reference?: string;
  tags?: string[];
}

export type ClaimsAnswer = Omit<NewOffer, 'metadata_credential_supported_id'>;

/** As `verifyWebhook`, with CLAIMS_CALLBACK_SECRET. */
export function verifyClaimsRequest(
  body: string | Uint8Array,
  headers: RequestHeaders,
  secret: string,
): ClaimsRequest {
  return verify(body, headers, secret) as ClaimsRequest;
}

function verify(body: string | Uint8Array, headers: RequestHeaders, secret: string): unknown {
  if (typeof body !== 'string' && !ArrayBuffer.isView(body))
    throw new TypeError(
      "the signature covers the raw body; in Express, read it with express.raw({ type: '*/*' })",
    );
  const webhook = new Webhook(secret);
  const byName =
    headers instanceof Headers ? Object.fromEntries(headers) : (headers as Record<string, string>);
  try {
    return webhook.verify(Buffer.from(body).toString(), byName);
  } catch (error) {
    throw new InvalidWebhook(`the webhook is refused: ${(error as Error).message}`, { cause: error });
  }
}
