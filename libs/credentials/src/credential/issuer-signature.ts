import type { KeyObject } from 'node:crypto';
import { quote } from '@svc-trust/crypto';
import { absoluteKid, DidResolutionError, type DidResolver, didOfKid, type Instant } from '@svc-trust/did';
import { Refusal, refuseAs } from '../errors';

/** Something that a DID claims to have signed. */
export interface Signed {
  readonly kid: unknown;
  isSignedBy(key: KeyObject): boolean;
}

/** For what is cached: the signature is verified once for each key, and the key is still looked up each time. */
export function verifiedOnce(kid: unknown, isSignedBy: (key: KeyObject) => boolean): Signed {
  let verifiedKey: KeyObject | undefined;
  return {
    kid,
    isSignedBy: (key) => {
      if (key !== verifiedKey && isSignedBy(key)) verifiedKey = key;
      return key === verifiedKey;
    },
  };
}

/** The key is always looked up in the DID that is trusted, whatever DID the `kid` names. */
export async function checkIssuerSignature(
  signed: Signed,
  issuer: string,
  resolver: DidResolver,
  askedAt: Instant,
): Promise<void> {
  const { kid } = signed;
  const document = await resolver
    .resolveFor(issuer, isKidOf(kid, issuer) ? kid : undefined, askedAt)
    .catch((error: unknown) => {
      throw error instanceof DidResolutionError
        ? new Refusal('public_key_of_issuer_unresolvable', error.message)
        : error;
    });
  if (!isKidOf(kid, issuer))
    throw new Refusal('credential_invalid', `its kid ${quote(kid)} is not a key of ${issuer}`);
  refuseAs('credential_invalid', () => {
    if (signed.isSignedBy(document.key(kid, ['assertionMethod']))) return;
    throw new Refusal(
      'credential_invalid',
      `its signature does not match the key ${absoluteKid(kid, issuer)}`,
    );
  });
}

function isKidOf(kid: unknown, did: string): kid is string {
  return typeof kid === 'string' && didOfKid(absoluteKid(kid, did)) === did;
}
