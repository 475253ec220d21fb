import type { JsonObject } from '@svc-trust/crypto';

/** A token or a deeplink, decoded and put into words. */
export interface Inspection {
  kind: 'credential' | 'presentation' | 'status-list' | 'offer' | 'request' | 'jwe' | 'jwt' | 'response';
  /** What it says, by topic. */
  facts: Record<string, string>;
  /** Why a wallet or a verifier would refuse it. */
  problems: string[];
  decoded: JsonObject;
}
