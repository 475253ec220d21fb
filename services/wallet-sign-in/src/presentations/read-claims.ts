import { createHmac } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { selectClaims } from '@svc-trust/credentials';
import { canonicalJson } from '@svc-trust/crypto';
import { getMember, type JsonObject } from '@svc-trust/encoding';
import type { ClaimRule, Scope } from '../config-file/scopes';
import { SignInFailed } from './failures';

/** The verifier's `credential_subject_data`. */
export type Disclosed = Record<string, JsonObject[]>;

function find(
  { name, sources, isOptional }: ClaimRule,
  disclosed: Disclosed,
): { value: unknown; issuer: unknown } | undefined {
  const found = sources.flatMap(({ credential: id, path, values }) => {
    const [credential] = (getMember(disclosed, id) ?? []) as JsonObject[];
    const selected = selectClaims(credential, path).filter((value) => value !== null);
    if (selected.length === 0) return [];
    if (values && !values.some((value) => selected.includes(value)))
      throw new SignInFailed('unmet', `${name} has none of the required values`);
    return { value: path.includes(null) ? selected : selected[0], issuer: credential?.verified_issuer };
  });
  if (found.length === 0 && !isOptional) throw new SignInFailed('unmet', `${name} was not disclosed`);
  return found[0];
}

/** The claims so far, with those of these scopes added. Two scopes that give the same claim must agree on it. */
export function withClaimsOf(
  scopes: readonly Scope[],
  disclosed: Disclosed,
  earlier: JsonObject,
): JsonObject {
  const claims = new Map(Object.entries(earlier));
  for (const rule of scopes.flatMap((scope) => scope.claims)) {
    const found = find(rule, disclosed);
    if (!found) continue;
    if (claims.has(rule.name) && !isDeepStrictEqual(claims.get(rule.name), found.value))
      throw new SignInFailed('unmet', `two scopes give different values for ${rule.name}`);
    claims.set(rule.name, found.value);
  }
  return Object.fromEntries(claims);
}

/** Sites store this as the key to an account, so what goes into it must never change. */
export function subjectOf(
  rules: readonly ClaimRule[],
  disclosed: Disclosed,
  clientId: string,
  key: string,
): string {
  const facts = rules.map((rule) => {
    const { value = '', issuer } = find(rule, disclosed) ?? {};
    if (value === '') throw new SignInFailed('unmet', 'one of the subject_claims is empty');
    // Under a certificate, `iss` is the signer's own word, and one issuer could sign in as another's holders.
    if (typeof issuer !== 'string')
      throw new SignInFailed('misconfigured', 'the verifier names no verified_issuer; upgrade it');
    return [issuer, value];
  });
  return createHmac('sha256', key)
    .update(canonicalJson([clientId, facts]))
    .digest('base64url');
}
