import {
  type AlgorithmList,
  checkValidity,
  type Credential,
  type FormatName,
  FORMATS,
  passAll,
  Refusal,
} from '@svc-trust/credentials';
import type { SignatureAlgorithm } from '@svc-trust/crypto';
import type { Instant } from '@svc-trust/did';
import { type JsonObject, quote } from '@svc-trust/encoding';
import { acceptIssuer, type ClaimedIssuer } from '@svc-trust/trust';
import { clientIdOf, type Verification } from '@svc-trust/verifications';
import type { Verifier } from '../verifier';
import { trustSourcesOf } from './trust-sources';

/** One submission under way. */
export interface SubmissionContext {
  verifier: Verifier;
  verification: Verification;
  arrivedAt: Instant;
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
  match: (credential: Credential, keyBindingAlgorithm: SignatureAlgorithm | undefined) => unknown;
}

/** Runs every check on one presentation, and returns its claims. */
export async function checkPresentation(
  token: unknown,
  expectation: Expectation,
  context: SubmissionContext,
): Promise<JsonObject> {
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
): Promise<JsonObject> {
  const { verifier, arrivedAt, dependingOn } = context;
  const { request } = context.verification;
  const { clientMetadata, resolver, statuses, registries: clock } = verifier;
  const allowed = (list: AlgorithmList): SignatureAlgorithm[] =>
    (expectation.listed?.(list) ?? clientMetadata.algorithms(list)).includes('EdDSA')
      ? ['ES256', 'EdDSA']
      : ['ES256'];

  const presented = FORMATS[expectation.format].read(token, allowed('sd-jwt_alg_values'));
  // Trust comes before any fetch, so that a stranger cannot make us call a URL of their choice.
  const claimed = claimedIssuer(presented, expectation);
  const issuersHost = `a host of the issuer ${quote(claimed.issuer)}`;
  const issuer = await dependingOn(issuersHost, async () => {
    const accepted = await acceptIssuer(trustSourcesOf(request, verifier), claimed, arrivedAt);
    await accepted.checkSignature(presented.signature, arrivedAt);
    return accepted;
  });

  const binding = {
    required: expectation.bindingRequired,
    audience: clientIdOf(request),
    nonce: request.nonce,
    algorithms: allowed('kb-jwt_alg_values'),
  };
  const keySources = { resolver, fetch: verifier.registries.fetch, clock };
  await passAll<unknown>([
    () => checkValidity(presented.validity, 'it', clock),
    async () => {
      const holdersHost = `the host of the holder's key in ${context.verification.id}`;
      const algorithm = await dependingOn(holdersHost, () =>
        presented.checkBinding(binding, keySources, arrivedAt),
      );
      return expectation.match(presented, algorithm);
    },
    () =>
      presented.status !== undefined &&
      dependingOn(issuersHost, () => statuses.check(presented.status, issuer, arrivedAt)),
  ]);
  return presented.result;
}

function claimedIssuer(credential: Credential, { askedTypes }: Expectation): ClaimedIssuer {
  return {
    issuer: credential.issuer,
    // An issuer can claim any other type, so a licence for its own type proves nothing about those.
    types: () => {
      const [first = credential.type, ...others] = askedTypes(credential);
      return [first, ...others];
    },
  };
}
