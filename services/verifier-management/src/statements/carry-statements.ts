// Chooses the trust statements that a request shows the wallet. What cannot be had is left out, with a warning.
import type { DcqlQuery } from '@svc-trust/credentials';
import { canonicalJson, sha256 } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { ApiError, invalidRequest } from '@svc-trust/http';
import {
  IDENTITY,
  MAX_TEXT_LENGTHS,
  PROTECTED_CLAIMS,
  QUERY,
  reasonOf,
  SCOPE,
  type V2Type,
  v2TypeOf,
  VERIFICATION_RIGHT,
} from '@svc-trust/trust';
import { type Reading, statementsOf, whyNoIdentity } from '@svc-trust/trust-registry';
import type { VerificationRequest } from '@svc-trust/verifications';
import type { Review } from '../queries/review';
import type { CreateRequest } from '../verifications/create-request';
import type { Statements } from './open-statements';
import type { Registration } from './query-statements';

type Carried = Pick<VerificationRequest, 'verifierInfo' | 'scope'>;

export async function carryStatements(
  statements: Statements | undefined,
  { dcql_query: query, verification_purpose: purpose, verifier_info: given = [] }: CreateRequest,
  { did, until }: { did: string; until: Date },
  review: Review,
): Promise<Carried> {
  // Wallets refuse two statements of one type, so one that the caller gives takes the place of ours.
  const isGiven = (type: V2Type): boolean => given.some(({ data }) => v2TypeOf(data) === type);
  if (isGiven(QUERY))
    throw invalidRequest(
      `verifier_info: a ${QUERY} must match the query, so give a verification_purpose instead`,
    );
  if (!statements || !query) {
    if (!isGiven(IDENTITY) || purpose)
      review
        .at('profile')
        .warn(
          'verifier-management has no TRUST_REGISTRY_URL, so it adds no trust statement, and wallets may refuse the request',
        );
    return { verifierInfo: given.length > 0 ? given : undefined };
  }
  const registration = purpose && registrationOf(did, purpose, query, review);
  const [reading, queryToken] = await Promise.all([
    statements.own.about(did),
    registration && register(statements, registration, until, review),
  ]);
  if (!purpose)
    review.at('verification_purpose').warn('without one the query is not public, and wallets may refuse it');
  const lack = isGiven(IDENTITY) ? undefined : whyNoIdentity(reading, did);
  if (lack) review.at('profile').warn(`${lack}, so wallets may refuse the request`);
  // Some wallets read them by their places.
  const tokens = [
    isGiven(IDENTITY) ? undefined : statementsOf(reading, IDENTITY)[0]?.token,
    queryToken,
    isGiven(VERIFICATION_RIGHT) ? undefined : rightFor(query, reading, review),
  ];
  const verifierInfo = [...tokens.flatMap((data) => (data ? { format: 'jwt', data } : [])), ...given];
  return {
    verifierInfo: verifierInfo.length > 0 ? verifierInfo : undefined,
    scope: queryToken && registration?.scope,
  };
}

function registrationOf(
  sub: string,
  purpose: NonNullable<CreateRequest['verification_purpose']>,
  query: DcqlQuery,
  review: Review,
): Registration {
  const textsOf = (
    member: 'purpose_name' | 'purpose_description',
    maxLength: number,
  ): Record<string, string> => {
    const texts = purpose[member];
    if (!texts)
      throw invalidRequest(`verification_purpose.${member}: is required for a public query statement`);
    const long = Object.entries(texts).find(([, text]) => text.length > maxLength);
    if (!long) return texts;
    throw invalidRequest(
      `verification_purpose.${member}.${long[0]}: exceeds the limit of ${maxLength} characters`,
    );
  };
  const { scope = `query-${sha256(canonicalJson(query)).slice(0, 16)}` } = purpose;
  if (!SCOPE.test(scope)) throw invalidRequest('verification_purpose.scope: must be one word of ASCII');
  const values = query.credentials.flatMap(({ claims = [] }) =>
    claims.flatMap((claim) => claim.values ?? []),
  );
  if (values.some((value) => typeof value !== 'boolean'))
    review.at('dcql_query').warn("its values are published with it, so they must be nobody's personal data");
  return {
    sub,
    scope,
    purpose_name: textsOf('purpose_name', MAX_TEXT_LENGTHS.name),
    purpose_description: textsOf('purpose_description', MAX_TEXT_LENGTHS.description),
    query,
  };
}

async function register(
  { queries }: Statements,
  registration: Registration,
  until: Date,
  review: Review,
): Promise<string | undefined> {
  try {
    return await queries.statementFor(registration, until);
  } catch (error) {
    const reason = error instanceof ApiError && error.status === 503 ? error.message : reasonOf(error);
    review
      .at('verification_purpose')
      .warn(`the request has no public query statement, so wallets may refuse it: ${reason}`);
    return undefined;
  }
}

/** The one that covers most of the protected claims that are asked for, if it covers any claim that is. */
function rightFor(query: DcqlQuery, reading: Reading, review: Review): string | undefined {
  const steps = new Set(query.credentials.flatMap(({ claims = [] }) => claims.flatMap(({ path }) => path)));
  const [best] = statementsOf(reading, VERIFICATION_RIGHT)
    .map(({ token, claims }) => {
      const covered = claims.authorized_fields.filter((name) => steps.has(name));
      return { token, covered, rank: covered.filter((name) => PROTECTED_CLAIMS.includes(name)).length };
    })
    .filter(({ covered }) => covered.length > 0)
    .sort((one, other) => other.rank - one.rank);
  const withheld = PROTECTED_CLAIMS.filter((name) => steps.has(name) && !best?.covered.includes(name));
  if (withheld.length > 0)
    review
      .at('dcql_query')
      .warn(
        `wallets withhold ${quote(withheld)}, because no valid ${VERIFICATION_RIGHT} allows it to this verifier`,
      );
  return best?.token;
}
