import { checkDisclosable, type ClaimsPath, selectClaims } from '@svc-trust/credentials';
import { FormatError, type JsonObject, messageOf, quote } from '@svc-trust/crypto';
import { invalidRequest } from '@svc-trust/runtime';
import type { Metadata } from '../metadata/metadata';

const RESERVED = [
  'iss',
  'sub',
  'iat',
  'nbf',
  'exp',
  'cnf',
  'vct',
  'vct#integrity',
  'status',
  '_sd_alg',
  'sd_hash',
];

/** The wallet may pick any of the types, so the claims must do for each. `field` names them in errors. */
export function checkClaims(
  claims: JsonObject,
  configurationIds: readonly string[],
  metadata: Metadata,
  field: string,
): void {
  try {
    if (Object.keys(claims).length === 0) throw new FormatError('needs at least one claim');
    const reserved = RESERVED.find((name) => name in claims);
    if (reserved) throw new FormatError(`the claim name ${quote(reserved)} is reserved`);
    checkDisclosable(claims);
    for (const id of configurationIds) {
      const missing = (metadata.configurations.get(id)?.credential_metadata?.claims ?? [])
        .filter(({ mandatory, path }) => mandatory && !hasClaim(claims, path))
        .map(({ path }) => path.map((step) => step ?? '*').join('.'));
      if (missing.length > 0)
        throw new FormatError(`the type ${quote(id)} needs the mandatory claims ${missing.join(', ')}`);
    }
  } catch (error) {
    throw error instanceof FormatError ? invalidRequest(`${field}: ${messageOf(error)}`) : error;
  }
}

/** Under a null step, every item of the array needs the claim. */
function hasClaim(value: unknown, path: ClaimsPath): boolean {
  if (path.length === 0) return value !== null;
  const selected = selectClaims(value, path.slice(0, 1));
  return selected.length > 0 && selected.every((member) => hasClaim(member, path.slice(1)));
}
