import type { Certificate } from '@svc-trust/crypto';
import { isObject, quote } from '@svc-trust/encoding';
import { Refusal } from '../errors';

export interface ListLocation {
  uri: string;
  /** One that the credential names for the list's signer. It helps to find a path, and is no anchor. */
  certificate?: Certificate;
}

/** Where a credential's status is kept. `kind` is the form in which the list is asked for. */
export type StatusReference = ListLocation &
  ({ kind: 'jwt' | 'cwt'; idx: number } | { kind: 'identifiers'; id: string });

/** Reads the `status` claim of a JWT. */
export function readStatusClaim(status: unknown): StatusReference {
  const { uri, idx } =
    isObject(status) && isObject(status.status_list) ? status.status_list : { uri: null, idx: null };
  if (typeof uri === 'string' && typeof idx === 'number' && Number.isSafeInteger(idx) && idx >= 0)
    return { kind: 'jwt', uri, idx };
  throw new Refusal(
    'unresolvable_status_list',
    `its status ${quote(status)} has no status_list with a uri and an idx`,
  );
}
