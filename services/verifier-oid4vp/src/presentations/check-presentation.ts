import {
  type AlgorithmList,
  checkIssuerSignature,
  checkKeyBinding,
  checkValidity,
  type Credential,
  passAll,
  readCredential,
  Refusal,
} from '@svc-trust/credentials';
import { isSignedBy, type JsonObject, quote, type SignatureAlgorithm } from '@svc-trust/crypto';
import type { Instant } from '@svc-trust/did';
import { clientIdOf, type Verification } from '@svc-trust/verifications';
import type { Verifier } from '../verifier';

/** One submission under way. */
export interface Inquiry {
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
  match: (credential: Credential, keyBindingAlgorithm: SignatureAlgorithm | undefined) => unknown;
}

/** Runs every check on one presentation, and returns its claims. */
export async function checkPresentation(
  token: unknown,
  expectation: Expectation,
  inquiry: Inquiry,
): Promise<JsonObject> {
  try {
    if (typeof token !== 'string') throw new Refusal('malformed_credential', 'it is not a string');
    const { claims, sdJwt } = await runChecks(token, expectation, inquiry);
    const { _sd, _sd_alg } = sdJwt.jwt.payload;
    return { _sd, _sd_alg, ...claims };
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal(error.code, `${expectation.label}: ${error.message}`)
      : error;
  }
}

async function runChecks(token: string, expectation: Expectation, inquiry: Inquiry): Promise<Credential> {
  const { verifier, verification, arrivedAt } = inquiry;
  const { clientMetadata, registries: clock } = verifier;
  const allowed = (list: AlgorithmList): SignatureAlgorithm[] =>
    (expectation.listed?.(list) ?? clientMetadata.algorithms(list)).includes('EdDSA')
      ? ['ES256', 'EdDSA']
      : ['ES256'];

  const credential = readCredential(token, { algorithms: allowed('sd-jwt_alg_values') });
  const { sdJwt, issuer, claims } = credential;
  // Trust comes before any fetch, so that a stranger cannot make us call a URL of their choice.
  await checkTrust(credential, inquiry);
  const signed = { kid: sdJwt.jwt.header.kid, isSignedBy: isSignedBy.bind(undefined, sdJwt.jwt) };
  await checkIssuerSignature(signed, issuer, verifier.resolver, arrivedAt);

  const { request } = verification;
  const binding = {
    required: expectation.bindingRequired,
    audience: clientIdOf(request),
    nonce: request.nonce,
    algorithms: allowed('kb-jwt_alg_values'),
  };
  await passAll<unknown>([
    () => checkValidity(claims, 'it', clock),
    () => expectation.match(credential, checkKeyBinding(sdJwt, binding, clock)),
    () => ('status' in claims ? verifier.statuses.check(claims.status, issuer, arrivedAt) : undefined),
  ]);
  return credential;
}

async function checkTrust(
  credential: Credential,
  { verifier, verification: { request }, arrivedAt }: Inquiry,
): Promise<void> {
  if (request.acceptedIssuerDids.includes(credential.issuer)) return;
  if (request.trustAnchors.length > 0)
    return verifier.anchors.check(request.trustAnchors, credential, arrivedAt);
  throw new Refusal(
    'issuer_not_accepted',
    `its issuer ${quote(credential.issuer)} is not in accepted_issuer_dids`,
  );
}
