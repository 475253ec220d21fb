import type { KeyObject } from 'node:crypto';
import { exportPublicJwk, isSameKey } from '@svc-trust/crypto';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';

export interface NamedKey {
  name: string;
  key: KeyObject;
}

export interface DocumentKeys {
  authentication: readonly NamedKey[];
  assertionMethod: readonly NamedKey[];
}

export const DID_CONTEXT = ['https://www.w3.org/ns/did/v1', 'https://w3id.org/security/jwk/v1'];

/** The members that name the DID and its keys. */
export function buildDocument(did: string, { authentication, assertionMethod }: DocumentKeys): JsonObject {
  const keys = new Map<string, KeyObject>();
  for (const { name, key } of [...authentication, ...assertionMethod]) {
    if (!/^[\w-]+$/.test(name)) {
      throw new FormatError(`the key name ${quote(name)} may hold only letters, digits, "-" and "_"`);
    }
    if (!isSameKey(keys.get(name) ?? key, key)) throw new FormatError(`two keys are named ${quote(name)}`);
    keys.set(name, key);
  }
  const idsOf = (named: readonly NamedKey[]): string[] => [
    ...new Set(named.map(({ name }) => `${did}#${name}`)),
  ];
  return {
    id: did,
    authentication: idsOf(authentication),
    assertionMethod: idsOf(assertionMethod),
    verificationMethod: [...keys].map(([name, key]) => ({
      id: `${did}#${name}`,
      controller: did,
      type: 'JsonWebKey2020',
      publicKeyJwk: { ...exportPublicJwk(key), kid: name },
    })),
  };
}
