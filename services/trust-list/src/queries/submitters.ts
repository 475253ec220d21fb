// Who may register a query. A management key would also let a verifier vouch for anyone, so verifiers have their own.
import { matchesHash, sha256 } from '@svc-trust/crypto';
import { bearerTokenOf, invalidToken } from '@svc-trust/http';
import { parse } from '@svc-trust/settings';
import type { Request } from 'express';

export interface Submitter {
  /** The only DID that it may speak for, if it is bound to one. */
  did?: string;
}

interface SubmissionKey extends Submitter {
  hash: string;
}

export function submissionKey(text: string): SubmissionKey {
  const [, did, key = text] = /^(did:[^=]+)=(.*)$/.exec(text) ?? [];
  return { did, hash: sha256(parse.bearerSecret(key)) };
}

/** Without keys, the route is open only where the management API is. */
export function identifySubmitter(
  req: Request,
  settings: { QUERY_SUBMISSION_KEYS: SubmissionKey[] | undefined; MANAGEMENT_AUTH: string | undefined },
): Submitter[] {
  const { QUERY_SUBMISSION_KEYS: keys, MANAGEMENT_AUTH: mode = 'none' } = settings;
  if (!keys && mode === 'none') return [{}];
  const given = bearerTokenOf(req, 'query submission key');
  const matching = keys?.filter(({ hash }) => matchesHash(given, hash)) ?? [];
  if (matching.length > 0) return matching;
  throw invalidToken("the key is not one of the trust list's QUERY_SUBMISSION_KEYS");
}
