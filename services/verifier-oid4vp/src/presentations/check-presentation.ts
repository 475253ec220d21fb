import {
  type AlgorithmList,
  type Authority,
  type Binding,
  type ClaimsPath,
  type Credential,
  type FormatName,
  FORMATS,
  MDOC_FORMAT,
  passAll,
  pickClaims,
  type Presented,
  Refusal,
} from '@svc-trust/credentials';
import type { SignatureAlgorithm } from '@svc-trust/crypto';
import type { Instant } from '@svc-trust/did';
import { type JsonObject, quote } from '@svc-trust/encoding';
import { acceptIssuer, type ClaimedIssuer } from '@svc-trust/trust';
import { PROFILES, type Verification } from '@svc-trust/verifications';
import type { Channel } from '../submissions/channel';
import type { Verifier } from '../verifier';
import { trustSourcesOf } from './trust-sources';

/** One submission under way. */
export interface SubmissionContext {
  verifier: Verifier;
  verification: Verification;
  channel: Channel;
  arrivedAt: Instant;
  /** Whether its result is stored in parts. */
  isLarge: boolean;
  /** Runs a step that may have to wait for that party's hosts, without holding up the holders of others. */
  dependingOn: <Result>(party: string, step: () => Promise<Result>) => Promise<Result>;
}

/** What the query wants of one presentation. */
export interface Expectation {
  /** Names the presentation in a refusal. */
  label: string;
  format: FormatName;
  bindingRequired: boolean;
  /** The query's own algorithm lists. Where it has none, those of the client metadata count. */
  listed?: (list: AlgorithmList) => SignatureAlgorithm[] | undefined;
  /** The types of the credential that the query asks for. Trust must cover each of them. */
  askedTypes: (credential: Credential) => string[];
  /** Refuses a credential that does not satisfy the query. Returns where the claims are that it asks for. */
  match: (
    credential: Credential,
    binding: Binding,
    authorities: readonly Authority[],
  ) => readonly ClaimsPath[];
  /** Adds what follows from the claims, where the query takes that for an answer. */
  infer?: (claims: JsonObject) => JsonObject;
}

export interface Accepted {
  /** As the business system gets them. */
  claims: JsonObject;
  binding: Binding;
}

/** Runs every check on one presentation. */
export async function checkPresentation(
  token: unknown,
  expectation: Expectation,
  context: SubmissionContext,
): Promise<Accepted> {
  try {
    return await runChecks(token, expectation, context);
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal(error.code, `${expectation.label}: ${error.message}`)
      : error;
  }
}

async function runChecks(
  token: unknown,
  expectation: Expectation,
  context: SubmissionContext,
): Promise<Accepted> {
  const { verifier, verification, channel, arrivedAt, dependingOn } = context;
  const { clientMetadata, resolver, statuses, registries: clock } = verifier;
  const algorithms = allowedAlgorithms(expectation, verifier);
  const presented = FORMATS[expectation.format].read(token, algorithms.issuer);

  // Trust comes before any fetch, so that a stranger cannot make us call a URL of their choice.
  const issuersHost = `a host of the issuer ${quote(presented.issuer)}`;
  const sources = trustSourcesOf(verification.request, verifier).filter(
    ({ trusts }) => trusts === 'certificate' || expectation.format !== MDOC_FORMAT,
  );
  const issuer = await dependingOn(issuersHost, () =>
    acceptIssuer(sources, claimedIssuer(presented, expectation), arrivedAt),
  );
  presented.checkContent?.();

  const isBound = expectation.format === MDOC_FORMAT || presented.claims.cnf !== undefined;
  const { provesEveryBinding = false } = PROFILES[verification.request.profile];
  const policy = {
    ...channel,
    required: expectation.bindingRequired || (isBound && provesEveryBinding),
    algorithms: algorithms.holder,
    readerKey: clientMetadata.acceptsDeviceMac ? channel.readerKey : undefined,
  };
  const checkHolder = async (): Promise<Accepted> => {
    const binding = await dependingOn(`the host of the holder's key in ${verification.id}`, () =>
      presented.checkBinding(policy, { resolver, fetch: verifier.registries.fetch, clock }, arrivedAt),
    );
    const asked = expectation.match(presented, binding, issuer.authorities);
    const { infer = (claims: JsonObject) => claims } = expectation;
    const { resultClaims, includesVerifiedIssuer } = verification.request;
    const claims =
      resultClaims === 'requested'
        ? { ...presented.heading, ...pickClaims(infer(presented.indexedClaims), asked) }
        : infer(presented.result);
    if (!includesVerifiedIssuer) return { binding, claims };
    return { binding, claims: { ...claims, verified_issuer: issuer.id ?? issuer.certifiedName } };
  };
  const checkStatus = (): Promise<unknown> =>
    passAll(
      presented
        .statusReferences()
        .map(
          (reference) => () =>
            dependingOn(issuersHost, () => statuses.checkReference(reference, issuer, arrivedAt)),
        ),
    );
  const [, accepted] = await passAll<unknown>([
    () => presented.checkValidity(clock),
    checkHolder,
    checkStatus,
  ]);
  return accepted as Accepted;
}

/** ES256 is allowed whatever the lists say. */
function allowedAlgorithms(
  { format, listed }: Expectation,
  { clientMetadata }: Verifier,
): Record<'issuer' | 'holder', SignatureAlgorithm[]> {
  const allowed = (
    ofSdJwt: AlgorithmList,
    ofMdoc: 'issuerauth_alg_values' | 'deviceauth_alg_values',
  ): SignatureAlgorithm[] => {
    const named =
      format === MDOC_FORMAT
        ? clientMetadata.mdocAlgorithms(ofMdoc)
        : (listed?.(ofSdJwt) ?? clientMetadata.algorithms(ofSdJwt));
    return [...new Set(['ES256' as const, ...named])];
  };
  return {
    issuer: allowed('sd-jwt_alg_values', 'issuerauth_alg_values'),
    holder: allowed('kb-jwt_alg_values', 'deviceauth_alg_values'),
  };
}

function claimedIssuer(presented: Presented, { askedTypes }: Expectation): ClaimedIssuer {
  const { issuer, signature, claims } = presented;
  return {
    issuer,
    signature,
    claims,
    // An issuer can claim any other type, so a licence for its own type proves nothing about those.
    types: () => {
      const [first = presented.type, ...others] = askedTypes(presented);
      return [first, ...others];
    },
  };
}
