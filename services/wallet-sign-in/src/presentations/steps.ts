// Scopes that differ only in their queries are asked for at once. Others take a step each, because one verification
// has one list of trusted issuers, and joining two would trust each issuer for the other's scope.
import type { DcqlQuery, NewVerification } from '@svc-trust/client';
import { canonicalJson } from '@svc-trust/crypto';
import type { Scope } from '../config-file/scopes';

/** The scopes of one presentation. */
export type Step = [Scope, ...Scope[]];

const idsOf = (query: DcqlQuery | undefined): string[] => query?.credentials.map(({ id }) => id) ?? [];

function goTogether({ verification: one }: Scope, { verification: other }: Scope): boolean {
  const restOf = ({ dcql_query: _query, ...rest }: NewVerification): string => canonicalJson(rest);
  const sharesAnId = idsOf(one.dcql_query).some((id) => idsOf(other.dcql_query).includes(id));
  return !one.presentation_definition && !sharesAnId && restOf(one) === restOf(other);
}

export function stepsFor(scopes: readonly Scope[]): Step[] {
  const steps: Step[] = [];
  for (const scope of scopes) {
    const step = steps.find((others) => others.every((other) => goTogether(scope, other)));
    if (step) step.push(scope);
    else steps.push([scope]);
  }
  return steps;
}

function joined(queries: DcqlQuery[]): DcqlQuery {
  const credentials = queries.flatMap((query) => query.credentials);
  if (queries.every((query) => !query.credential_sets)) return { credentials };
  // Beside a set, a credential query that is in none would no longer be required.
  const sets = queries.flatMap((query) => query.credential_sets ?? [{ options: [idsOf(query)] }]);
  return { credentials, credential_sets: sets };
}

export function verificationFor(step: Step): NewVerification {
  return {
    ...step[0].verification,
    ...(step.length > 1 && {
      dcql_query: joined(step.flatMap(({ verification }) => verification.dcql_query ?? [])),
    }),
    result_claims: 'requested',
    include_verified_issuer: true,
  };
}
