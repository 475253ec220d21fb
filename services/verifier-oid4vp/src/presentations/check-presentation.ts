import {
  type AlgorithmList,
  checkIssuerSignature,
  checkKeyBinding,
  checkValidity,
  type Credential,
  fetchHolderKey,
  passAll,
  readCredential,
  Refusal,
  signedJwt,
} from '@svc-trust/credentials';
import type { SignatureAlgorithm } from '@svc-trust/crypto';
import type { Instant } from '@svc-trust/did';
import { isObject, type JsonObject, quote } from '@svc-trust/encoding';
import { clientIdOf, type Verification } from '@svc-trust/verifications';
import type { Verifier } from '../verifier';

/** One submission under way. */
export interface SubmissionContext {
  verifier: Verifier;
  verification: Verification;
  arrivedAt: Instant;
}

/** What the query wants of one presentation. */
export interface Expectation {
  /** Names the presentation in a refusal. */
  label: string;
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
    if (typeof token !== 'string') {
      const isJsonForm = isObject(token) && 'payload' in token;
      const hint = isJsonForm ? '; send the compact form, not the JWS JSON serialization' : '';
      throw new Refusal('malformed_credential', `it is not a string${hint}`);
    }
    const { claims, sdJwt } = await runChecks(token, expectation, context);
    const { _sd, _sd_alg } = sdJwt.jwt.payload;
    return { _sd, _sd_alg, ...claims };
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal(error.code, `${expectation.label}: ${error.message}`)
      : error;
  }
}

async function runChecks(
  token: string,
  expectation: Expectation,
  context: SubmissionContext,
): Promise<Credential> {
  const { verifier, verification, arrivedAt } = context;
  const { clientMetadata, resolver, registries: clock } = verifier;
  const allowed = (list: AlgorithmList): SignatureAlgorithm[] =>
    (expectation.listed?.(list) ?? clientMetadata.algorithms(list)).includes('EdDSA')
      ? ['ES256', 'EdDSA']
      : ['ES256'];

  const credential = readCredential(token, { algorithms: allowed('sd-jwt_alg_values') });
  const { sdJwt, issuer, claims } = credential;
  // Trust comes before any fetch, so that a stranger cannot make us call a URL of their choice.
  await checkTrust(credential, expectation, context);
  await checkIssuerSignature(signedJwt(sdJwt.jwt), issuer, resolver, arrivedAt);

  const { request } = verification;
  const binding = {
    required: expectation.bindingRequired,
    audience: clientIdOf(request),
    nonce: request.nonce,
    algorithms: allowed('kb-jwt_alg_values'),
  };
  await passAll<unknown>([
    () => checkValidity(claims, 'it', clock),
    async () => {
      const fetchedKey = await fetchHolderKey(
        sdJwt,
        { resolver, fetch: verifier.registries.fetch },
        arrivedAt,
      );
      return expectation.match(credential, checkKeyBinding(sdJwt, { ...binding, fetchedKey }, clock));
    },
    () => ('status' in claims ? verifier.statuses.check(claims.status, issuer, arrivedAt) : undefined),
  ]);
  return credential;
}

async function checkTrust(
  credential: Credential,
  { askedTypes }: Expectation,
  { verifier, verification: { request }, arrivedAt }: SubmissionContext,
): Promise<void> {
  if (request.acceptedIssuerDids.includes(credential.issuer)) return;
  const { issuer, vct: ownType } = credential;
  if (request.trustAnchors.length === 0)
    throw new Refusal('issuer_not_accepted', `its issuer ${quote(issuer)} is not in accepted_issuer_dids`);
  // An issuer can claim any type in aka_vcts, so a licence for its own type proves nothing about those.
  const asked = askedTypes(credential);
  for (const vct of asked.length > 0 ? asked : [ownType])
    await verifier.anchors.check(request.trustAnchors, { issuer, vct }, arrivedAt);
}
