import { randomUUID } from 'node:crypto';
import { generateDecryptionKey, randomToken } from '@svc-trust/crypto';
import { encodeBase64urlJson } from '@svc-trust/encoding';
import { admissionOf, route } from '@svc-trust/http';
import {
  isEncrypted,
  offersIsoProtocol,
  PROFILES,
  responseUriOf,
  type Verification,
  type VerificationRequest,
} from '@svc-trust/verifications';
import type { Management } from '../management';
import { Review } from '../queries/review';
import { carryStatements } from '../statements/carry-statements';
import { checkFields } from './check-fields';
import { checkUrls } from './check-urls';
import { createRequest } from './create-request';
import { reviewRequest } from './review-request';
import { shownVerification, showVerification, VERIFICATIONS } from './show-verification';
import { storedCertificate } from './trust-fields';
import { chooseName } from './verifier-name';
import { chooseWireOptions } from './wire-options';

export const createVerification = route(
  {
    id: 'createVerification',
    method: 'post',
    path: VERIFICATIONS,
    summary: 'Ask for credentials. Show the deeplink to the person, as a link or a QR code',
    body: createRequest,
    answers: { 200: { description: 'The pending verification', body: shownVerification } },
  },
  async (management: Management, { req, body: readBody, answer }) => {
    const { settings, identity, store } = management;
    const body = await readBody();
    checkUrls(body, settings);
    checkFields(body);
    const options = chooseWireOptions(body, body.profile ?? settings.VERIFIER_PROFILE);
    const review = new Review();
    await reviewRequest(body, options, management, review);

    const id = randomUUID();
    const override = body.configuration_override ?? {};
    const externalUrl = override.external_url ?? identity.url;
    const naming = { ...options, override, responseUri: responseUriOf(id, { externalUrl }) };
    const name = await chooseName(management, naming, review);
    const expiresAt = new Date(Date.now() + settings.VERIFICATION_TTL_SEC * 1000);
    const { verifierDid: did } = name;
    const carried =
      did !== undefined && PROFILES[options.profile].carriesStatements
        ? await admissionOf(req).dependingOn(req, 'the trust registry', () =>
            carryStatements(management.statements, body, { did, until: expiresAt }, review),
          )
        : { verifierInfo: body.verifier_info };
    const request: VerificationRequest = {
      ...name,
      ...carried,
      clientMetadata: override.client_metadata,
      profile: options.profile,
      externalUrl,
      responseMode: options.responseMode,
      nonce: randomToken(24),
      state: randomToken(24),
      dcqlQuery: body.dcql_query,
      presentationDefinition: body.presentation_definition,
      acceptedIssuerDids: body.accepted_issuer_dids ?? [],
      trustAnchors: body.trust_anchors ?? [],
      acceptedIssuerUrls: body.accepted_issuer_urls,
      trustedCertificates: body.trusted_certificates?.map(storedCertificate),
      trustedLists: body.trusted_lists && [...new Set(body.trusted_lists)],
      origin: body.origin,
      transactionData: body.transaction_data?.map(encodeBase64urlJson),
      requestUriMethod: body.request_uri_method,
      resultClaims: body.result_claims,
      includesVerifiedIssuer: body.include_verified_issuer,
      reference: body.reference,
      purpose: body.verification_purpose,
      redirectUri: body.redirect_uri,
      warnings: review.warnings.forAnswer(),
    };
    const verification: Verification = {
      id,
      state: 'PENDING',
      expiresAt,
      request,
      decryptionKey: isEncrypted(request) || offersIsoProtocol(request) ? generateDecryptionKey() : undefined,
    };
    await store.insert(verification);
    return answer(200, showVerification(verification, settings));
  },
);
