import { checkDisclosable, type ClaimsPath, selectClaims } from '@svc-trust/credentials';
import { FormatError, type JsonObject, messageOf, quote } from '@svc-trust/encoding';
import { ApiError, invalidRequest } from '@svc-trust/http';
import type { Warnings } from '@svc-trust/validation';
import { type ClaimFault, describeFault } from '../metadata/claims-schema';
import type { CredentialType } from '../metadata/credential-type';
import { claimsOf, linksOf, type TypeLinks } from '../metadata/type-claims';

/** Each with the place where its value is given instead, if there is one. */
const RESERVED = new Map([
  ['iss', ''],
  ['sub', ''],
  ['iat', ''],
  ['nbf', 'credential_valid_from'],
  ['exp', 'credential_valid_until'],
  ['cnf', ''],
  ['vct', ''],
  ['vct#integrity', 'credential_metadata'],
  ['aka_vcts', "the type's configuration"],
  ['status', ''],
  ['_sd_alg', ''],
  ['sd_hash', ''],
]);

export const isReservedClaim = (name: string): boolean => RESERVED.has(name);

/** The types of an offer by their ids, and the links that it gives them. */
export interface OfferedTypes {
  types: ReadonlyMap<string, CredentialType>;
  links: TypeLinks | undefined;
}

/** A refusal that knows which claims it is about. */
export class ClaimsRefusal extends ApiError {
  constructor(
    detail: string,
    readonly faults: ClaimFault[],
  ) {
    super(400, 'invalid_request', detail);
  }
}

/** Each type's credential gets all the claims, so they must do for each. `field` names them in errors. */
export function checkClaims(
  claims: JsonObject,
  { types, links }: OfferedTypes,
  field: string,
  warnings: Warnings,
): void {
  try {
    if (Object.keys(claims).length === 0) throw new FormatError('needs at least one claim');
    if ([...types.values()].some(({ layout }) => !layout)) checkNames(claims);
    checkDisclosable(claims);
    for (const [id, type] of types) {
      const faults = type.checkSchema?.(claims) ?? [];
      if (faults.length > 0)
        throw new ClaimsRefusal(
          `${field}: by the schema of the type ${quote(id)}, ${faults.map(describeFault).join('; ')}`,
          faults,
        );
      const { plain, disclosable } = claimsOf(type, claims, links);
      const nameSpaces = type.layout?.byNamespace(claims);
      checkMandatory(id, type, nameSpaces ?? { ...plain, ...disclosable }, field);
      for (const name of Object.keys(nameSpaces ?? {}))
        if (!type.layout?.namespaces.includes(name))
          warnings
            .at(name)
            .add(
              `the type ${quote(id)} does not name this namespace; it has ${quote(type.layout?.namespaces)}`,
            );
      if (nameSpaces) continue;
      if (Object.keys(type.versionClaims).length > 0) checkDisclosable(disclosable);
      for (const [name, value] of Object.entries({ ...type.versionClaims, ...linksOf(type, links) })) {
        if (name in claims && claims[name] !== value)
          warnings
            .at(name)
            .add(`it takes the place of ${quote(value)}, which the type ${quote(id)} would have`);
      }
    }
  } catch (error) {
    throw error instanceof FormatError ? invalidRequest(`${field}: ${messageOf(error)}`) : error;
  }
}

function checkNames(claims: JsonObject): void {
  for (const [name, place] of RESERVED) {
    if (name in claims)
      throw new FormatError(`the claim name ${quote(name)} is reserved${place && `; give it in ${place}`}`);
  }
}

function checkMandatory(id: string, type: CredentialType, claims: JsonObject, field: string): void {
  const missing = type.mandatoryClaims
    .filter((path) => !hasClaim(claims, path))
    .map((path) => path.map((step) => String(step ?? '*')));
  if (missing.length > 0)
    throw new ClaimsRefusal(
      `${field}: the type ${quote(id)} needs the mandatory claims ${missing.map((path) => path.join('.')).join(', ')}`,
      missing.map((path) => ({ path, message: 'is required' })),
    );
}

/** Under a null step, every item of the array needs the claim. */
function hasClaim(value: unknown, path: ClaimsPath): boolean {
  if (path.length === 0) return value !== null;
  const selected = selectClaims(value, path.slice(0, 1));
  return selected.length > 0 && selected.every((member) => hasClaim(member, path.slice(1)));
}
