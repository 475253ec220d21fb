import type { KeyObject } from 'node:crypto';
import {
  type Certificate,
  coseChain,
  type CoseMessage,
  isCoseSignedBy,
  isSignedBy,
  type Jwt,
  readX5c,
  signatureHint,
} from '@svc-trust/crypto';
import { absoluteKid, didOfKid, DidResolutionError, type DidResolver, type Instant } from '@svc-trust/did';
import { quote } from '@svc-trust/encoding';
import { Refusal, refuseAs } from '../errors';

/** Something that an issuer claims to have signed. */
export interface Signed {
  readonly kid: unknown;
  /** Those that it shows, leaf first. They are read only when asked for, which can throw a FormatError. */
  certificates(): readonly Certificate[];
  isSignedBy(key: KeyObject): boolean;
  /** Why the signature may not match. */
  hint?(key: KeyObject): string;
}

export function signedJwt(jwt: Jwt): Signed {
  return {
    ...verifiedOnce(jwt.header.kid, (key) => isSignedBy(jwt, key)),
    certificates: () => readX5c(jwt.header.x5c),
    hint: (key) => signatureHint(jwt, key),
  };
}

export function signedCose(message: CoseMessage, payload: Buffer): Signed {
  let chain: Certificate[] | undefined;
  return {
    ...verifiedOnce(undefined, (key) => isCoseSignedBy(message, key, payload)),
    certificates: () => (chain ??= coseChain(message)),
  };
}

/** For what is cached: the signature is verified once for each key, and the key is still looked up each time. */
export function verifiedOnce(kid: unknown, verify: (key: KeyObject) => boolean): Signed {
  let verifiedKey: KeyObject | undefined;
  return {
    kid,
    certificates: () => [],
    isSignedBy: (key) => {
      if (key !== verifiedKey && verify(key)) verifiedKey = key;
      return key === verifiedKey;
    },
  };
}

export const AUTHORITY_TYPES = ['did', 'aki', 'etsi_tl'] as const;

export interface Authority {
  type: (typeof AUTHORITY_TYPES)[number];
  value: string;
}

/** An issuer with the way to its keys. It signs its credentials and their status lists. */
export interface TrustedIssuer {
  /** The `iss` that its status lists must have, if they have one. A certificate vouches for none. */
  readonly id?: string;
  /** Without an `id`: who it is by its certificates. No other issuer can take that name. */
  readonly certifiedName?: string;
  /** Those under which it is trusted, for a query's `trusted_authorities`. */
  readonly authorities: readonly Authority[];
  checkSignature(signed: Signed, askedAt: Instant): Promise<void>;
}

export function didIssuer(did: string, resolver: DidResolver): TrustedIssuer {
  return {
    id: did,
    authorities: [{ type: 'did', value: did }],
    checkSignature: (signed, askedAt) => checkDidSignature(signed, did, resolver, askedAt),
  };
}

/** The key is always looked up in the DID that is trusted, whatever DID the `kid` names. */
async function checkDidSignature(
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
  if (kid === undefined)
    throw new Refusal(
      'credential_invalid',
      `it has no kid, which must name the key of ${issuer} that signed it`,
    );
  if (!isKidOf(kid, issuer))
    throw new Refusal('credential_invalid', `its kid ${quote(kid)} is not a key of ${issuer}`);
  refuseAs('credential_invalid', () => {
    const key = document.key(kid, ['assertionMethod']);
    if (signed.isSignedBy(key)) return;
    throw new Refusal(
      'credential_invalid',
      `its signature does not match the key ${absoluteKid(kid, issuer)}${signed.hint?.(key) ?? ''}`,
    );
  });
}

function isKidOf(kid: unknown, did: string): kid is string {
  return typeof kid === 'string' && didOfKid(absoluteKid(kid, did)) === did;
}
