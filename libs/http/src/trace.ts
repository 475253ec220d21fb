import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Response } from 'express';

/** What ties a request's log lines, its events and their webhooks together. */
export interface Trace {
  requestId: string;
  traceparent: string;
}

const TRACEPARENT = /^00-(?!0{32})([0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-([0-9a-f]{2})$/;
const REQUEST_ID = /^[\w.:-]{1,128}$/;

/** Continues the caller's W3C trace, or starts one. Values that are not well-formed are replaced. */
export function startTrace(headers: IncomingHttpHeaders = {}): Trace {
  const id = randomUUID();
  const hex = id.replaceAll('-', '');
  const [, traceId = hex, flags = '00'] = TRACEPARENT.exec(String(headers.traceparent)) ?? [];
  const given = headers['x-request-id'];
  return {
    requestId: typeof given === 'string' && REQUEST_ID.test(given) ? given : id,
    traceparent: `00-${traceId}-${hex.slice(16)}-${flags}`,
  };
}

export function traceOf(res: Response): Trace {
  return res.locals.trace as Trace;
}
