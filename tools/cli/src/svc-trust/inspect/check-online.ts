import { directAccess } from '@svc-trust/client';
import { didIssuer, Refusal, signedJwt, StatusChecker } from '@svc-trust/credentials';
import { parseJwt } from '@svc-trust/crypto';
import { didOfKid, DidResolver } from '@svc-trust/did';
import type { Inspection } from '@svc-trust/wallet';

/** Checks a token's signature under its issuer's DID, and a credential's status, as the verifier does. */
export async function checkOnline(
  token: string,
  { facts, problems }: Inspection,
  allowInsecureLoopback: boolean,
): Promise<void> {
  const jwt = parseJwt(token.split('~', 1)[0] ?? '', 'it');
  const { iss: issuer = didOfKid(jwt.header.kid), status } = jwt.payload;
  if (typeof issuer !== 'string') {
    problems.push('it names no issuer, in iss or in its kid, so its signature cannot be checked');
    return;
  }
  const access = directAccess(allowInsecureLoopback);
  const resolver = new DidResolver(access);
  try {
    await didIssuer(issuer, resolver).checkSignature(signedJwt(jwt), performance.now());
    facts.Signature = "matches the key in the issuer's DID";
    if (status === undefined) return;
    const statuses = new StatusChecker({ fetch: access.fetch, clock: access, maxAgeMs: 0 });
    await statuses.check(status, didIssuer(issuer, resolver), performance.now());
    facts['Status now'] = 'valid';
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    problems.push(`${error.code}: ${error.message}`);
  }
}
