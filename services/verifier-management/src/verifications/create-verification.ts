import { randomUUID } from 'node:crypto';
import { generateDecryptionKey, importPublicJwk, randomToken } from '@svc-trust/crypto';
import { invalidRequest, route, unavailable } from '@svc-trust/http';
import { checkOverriddenKey, overrideIdentity, unknownKeyId } from '@svc-trust/identities';
import {
  type Profile,
  PROFILES,
  type Verification,
  type VerificationRequest,
} from '@svc-trust/verifications';
import type { Management } from '../management';
import { checkUrls } from './check-urls';
import { createRequest, type CreateRequest } from './create-request';
import { reviewRequest } from './review-request';
import { shownVerification, showVerification, VERIFICATIONS } from './show-verification';

export const createVerification = route(
  {
    id: 'createVerification',
    method: 'post',
    path: VERIFICATIONS,
    summary: 'Ask for credentials. Show the deeplink to the person, as a link or a QR code',
    body: createRequest,
    answers: { 200: { description: 'The pending verification', body: shownVerification } },
  },
  async (management: Management, { body: readBody, answer }) => {
    const { settings, identity, store } = management;
    const body = await readBody();
    checkUrls(body, settings);
    const profile = body.profile ?? settings.VERIFIER_PROFILE;
    checkTrustAndQuery(body, profile);
    const override = body.configuration_override ?? {};
    const isSigned = body.jwt_secured_authorization_request ?? PROFILES[profile].alwaysSigned;
    const warnings = reviewRequest(body, isSigned, settings);
    const request: VerificationRequest = {
      profile,
      externalUrl: override.external_url ?? identity.url,
      verifierDid: override.verifier_did ?? identity.did,
      signing: await chooseSigning(management, override, isSigned),
      responseMode: body.response_mode ?? 'direct_post',
      nonce: randomToken(24),
      state: randomToken(24),
      dcqlQuery: body.dcql_query,
      presentationDefinition: body.presentation_definition,
      acceptedIssuerDids: body.accepted_issuer_dids ?? [],
      trustAnchors: body.trust_anchors ?? [],
      purpose: body.verification_purpose,
      redirectUri: body.redirect_uri,
      warnings,
    };
    const verification: Verification = {
      id: randomUUID(),
      state: 'PENDING',
      expiresAt: new Date(Date.now() + settings.VERIFICATION_TTL_SEC * 1000),
      request,
      decryptionKey: request.responseMode === 'direct_post.jwt' ? generateDecryptionKey() : undefined,
    };
    await store.insert(verification);
    return answer(200, showVerification(verification, settings));
  },
);

function checkTrustAndQuery(body: CreateRequest, profile: Profile): void {
  if (!body.accepted_issuer_dids?.length && !body.trust_anchors?.length) {
    throw invalidRequest('accepted_issuer_dids, trust_anchors: at least one of them must name whom to trust');
  }
  if (!body.dcql_query && !body.presentation_definition) {
    throw invalidRequest(
      'dcql_query, presentation_definition: at least one of them must say what to ask for',
    );
  }
  const { takesPresentationExchange, alwaysSigned } = PROFILES[profile];
  if (body.presentation_definition && !takesPresentationExchange)
    throw invalidRequest(`presentation_definition: the profile ${profile} takes only dcql_query`);
  if (body.jwt_secured_authorization_request === false && alwaysSigned) {
    throw invalidRequest(
      `jwt_secured_authorization_request: the profile ${profile} always signs its requests`,
    );
  }
}

/** An override that would give the wallet a request it cannot verify is refused here, where someone reads errors. */
async function chooseSigning(
  { identity, signingKeys, registries }: Management,
  override: NonNullable<CreateRequest['configuration_override']>,
  isSigned: boolean,
): Promise<VerificationRequest['signing']> {
  const { verifier_did: givenDid, verification_method: givenKid, key_id: keyId } = override;
  if (!isSigned && !keyId) return undefined;
  if (!givenDid && !givenKid && !keyId) return {};
  const keys = await signingKeys.findOne({ _id: identity.did });
  if (!keys)
    throw unavailable(
      'configuration_override cannot be checked: verifier-oid4vp has not started with this VERIFIER_DID',
    );
  const jwk = keyId === undefined ? keys.publicKey : keys.ring.find((key) => key.keyId === keyId)?.publicKey;
  if (!jwk) {
    throw unknownKeyId(
      keyId,
      keys.ring.map((key) => key.keyId),
    );
  }
  if (!isSigned) return undefined;
  const { did, kid } = overrideIdentity(
    { did: identity.did, kid: keys.kid },
    { did: givenDid, kid: givenKid },
  );
  const publicKey = importPublicJwk(jwk, 'the stored key');
  await checkOverriddenKey(
    { did, kid, publicKey, purposes: ['assertionMethod', 'authentication'] },
    registries,
  );
  return { kid, keyId };
}
