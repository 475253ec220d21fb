import type { DcqlQuery } from '@svc-trust/credentials';
import { FormatError, quote } from '@svc-trust/encoding';
import {
  PROTECTED_CLAIMS,
  QUERY,
  readV2Statement,
  reasonOf,
  v2TypeOf,
  validateStatement,
  VERIFICATION_RIGHT,
} from '@svc-trust/trust';
import { checkActor, sourcesFor, type TrustOptions } from '../trust';
import type { AuthorizationRequest } from './read-request';

/**
 * Gives the request with its query, and with the claims to withhold. `signer` is the DID that has signed it, if one has.
 * A wallet without a trust anchor can check no statement, so it believes no right to a protected claim.
 */
export async function checkVerifier(
  request: AuthorizationRequest,
  signer: string | undefined,
  options: TrustOptions,
): Promise<AuthorizationRequest> {
  const { trust } = options;
  const shown = (request.verifier_info ?? [])
    .filter(({ format }) => format === 'jwt')
    .map(({ data }) => data);
  const types = shown.flatMap((token) => v2TypeOf(token) ?? []);
  if (!trust && request.profile_version === undefined && !types.includes(QUERY))
    return { ...request, withheld: undefined };
  if (!signer)
    throw new FormatError('the request is not signed by a DID, so nobody can vouch for the verifier');
  const repeated = types.find((type, index) => types.indexOf(type) < index);
  if (repeated) throw new FormatError(`the request has two statements of the type ${repeated}`);

  const token = shown.find((candidate) => v2TypeOf(candidate) === QUERY);
  const statement = typeof token === 'string' ? readV2Statement(token, QUERY) : undefined;
  if (statement && request.dcql_query)
    throw new FormatError(`the request has both a dcql_query and a ${QUERY}`);
  if (request.scope !== statement?.claims.request.scope)
    throw new FormatError(`the request's scope ${quote(request.scope)} is not that of a ${QUERY} in it`);
  const query = (statement?.claims.request.query as DcqlQuery | undefined) ?? request.dcql_query;
  if (!trust) return { ...request, dcql_query: query, withheld: PROTECTED_CLAIMS };

  const sources = sourcesFor(options);
  const allowed = await checkActor(
    { role: 'verifier', did: signer, shown },
    trust,
    sources,
    async (verifier) => {
      await verifier.checkStanding();
      const expected = {
        anchors: [trust.queryAnchor ?? trust.anchor],
        subject: signer,
        askedAt: performance.now(),
      };
      if (statement)
        await validateStatement(statement, expected, sources).catch((error: unknown) => {
          throw new FormatError(`its ${QUERY} does not count: ${reasonOf(error)}`);
        });
      return verifier.valid(VERIFICATION_RIGHT).then(
        ({ claims }) => claims.authorized_fields,
        (error: unknown): string[] => {
          if (!(error instanceof FormatError)) throw error;
          return [];
        },
      );
    },
  );
  return {
    ...request,
    dcql_query: query,
    withheld: PROTECTED_CLAIMS.filter((name) => !allowed.includes(name)),
  };
}
