// What the dispatcher's webhooks and the issuer's claims callback share.
import { epochSeconds } from '@svc-trust/crypto';
import { FormatError } from '@svc-trust/encoding';
import type { Trace } from '@svc-trust/http';
import { parse, type Parser } from '@svc-trust/settings';
import { Webhook } from 'standardwebhooks';

export function webhookSecret(text: string): string {
  const encoded = /^(?:whsec_)?([A-Za-z0-9+/]+)=*$/.exec(text)?.[1];
  const bytes = Buffer.from(encoded ?? '', 'base64');
  if (bytes.length < 24 || bytes.length > 64)
    throw new FormatError('the value is not 24 to 64 bytes in base64');
  return `whsec_${bytes.toString('base64')}`;
}

/** `remedy` says how else the receiver can know the caller. */
export function webhookUrl(remedy: string): Parser<string> {
  return (text) => {
    const { username, password } = new URL(parse.url('https', 'http')(text));
    if (username || password) throw new FormatError(`the URL must hold no user or password; ${remedy}`);
    return text;
  };
}

/** The headers of a JSON body that is signed as Standard Webhooks says. */
export function webhookHeaders(
  { id, at, body, trace }: { id: string; at: Date; body: string; trace: Trace },
  secrets: readonly string[],
): Record<string, string> {
  return {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(epochSeconds(at)),
    'webhook-signature': secrets.map((secret) => new Webhook(secret).sign(id, at, body)).join(' '),
    traceparent: trace.traceparent,
    'x-request-id': trace.requestId,
  };
}
