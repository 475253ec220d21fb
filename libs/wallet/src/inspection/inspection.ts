import { type Clock, Refusal } from '@svc-trust/credentials';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';

/** A token or a deeplink, decoded and put into words. */
export interface Inspection {
  kind:
    'credential' | 'presentation' | 'mdoc' | 'status-list' | 'offer' | 'request' | 'jwe' | 'jwt' | 'response';
  /** What it says, by topic. */
  facts: Record<string, string>;
  /** Why a wallet or a verifier would refuse it. */
  problems: string[];
  decoded: JsonObject;
}

export const clockAt = (at: Date): Clock => ({ now: () => at, clockSkewSec: 60 });

export const show = (value: unknown): string => (typeof value === 'string' ? value : quote(value));

/** A fault that one of the verifier's own checks has thrown, with the code that it would give. */
export function problemOf(error: unknown): string {
  if (error instanceof Refusal) return `${error.code}: ${error.message}`;
  if (error instanceof FormatError) return error.message;
  throw error;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1])$/;

/** A URL that a phone cannot use is a common cause of a vague error. */
export function judgeUrl({ facts, problems }: Inspection, name: string, url: unknown): void {
  const parsed = typeof url === 'string' ? URL.parse(url) : null;
  if (!parsed) problems.push(`${name} is ${quote(url)}, not a URL`);
  else if (LOOPBACK.test(parsed.hostname))
    facts.Reach = 'only a wallet on this machine, because the URL is a loopback one';
  else if (parsed.protocol !== 'https:')
    problems.push(`${name} ${quote(url)} is not https, which wallets refuse; fix EXTERNAL_URL`);
}
