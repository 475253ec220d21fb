import { FormatError } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import { didText, fields, isLanguageTag, parsed } from '@svc-trust/validation';
import { PROFILE_NAMES, RESPONSE_MODES } from '@svc-trust/verifications';
import * as z from 'zod';
import { dcqlQuery } from '../queries/dcql-query';
import { presentationDefinition } from '../queries/presentation-definition';

const MAX_TRUST_ANCHORS = 20;
const UNSAFE_SCHEMES = ['javascript:', 'data:', 'vbscript:', 'file:', 'blob:', 'about:'];

const translations = z
  .record(
    z
      .string()
      .refine(
        (key) => key === 'default' || isLanguageTag(key),
        'must be "default" or a language tag (RFC 5646)',
      ),
    z.string().regex(/\S/, 'must not be blank'),
  )
  .refine((texts) => 'default' in texts, 'needs a text under "default"');

/** An app's own scheme is fine: the wallet opens the URI, we never do. */
function redirectUri(text: string): string {
  const url = URL.parse(text);
  if (!url || UNSAFE_SCHEMES.includes(url.protocol))
    throw new FormatError('must be an absolute https URL or an app link');
  if (url.searchParams.has('response_code'))
    throw new FormatError('must not have a response_code; the verifier adds it');
  return url.href;
}

const trustAnchor = fields({
  did: didText,
  trust_registry_uri: parsed((text) => parse.baseUrl(text.trim())),
  require: z.enum(['issuance', 'identity']).optional().meta({ default: 'issuance' }),
}).meta({ id: 'TrustAnchor' });

export const verificationPurpose = fields({
  scope: z.string().regex(/\S/, 'must not be blank').optional(),
  purpose_name: translations.optional(),
  purpose_description: translations.optional(),
}).meta({
  id: 'VerificationPurpose',
  description: 'Names and descriptions are by language tag, and need a text under "default".',
});

export const createRequest = fields({
  accepted_issuer_dids: z.array(didText).optional(),
  trust_anchors: z.array(trustAnchor).max(MAX_TRUST_ANCHORS).optional(),
  profile: z.enum(PROFILE_NAMES).optional().describe('Strict OpenID4VP 1.0 wallets need oid4vp-1.0.'),
  jwt_secured_authorization_request: z.boolean().optional(),
  response_mode: z.enum(RESPONSE_MODES).optional(),
  presentation_definition: presentationDefinition.optional(),
  dcql_query: dcqlQuery.optional(),
  configuration_override: fields({
    external_url: parsed(parse.baseUrl).optional(),
    verifier_did: didText.optional(),
    verification_method: parsed(parse.verificationMethod).optional(),
    key_id: z.string().min(1).optional(),
  }).optional(),
  verification_purpose: verificationPurpose.optional(),
  redirect_uri: parsed(redirectUri)
    .optional()
    .describe('Where the wallet sends the browser, with a response_code added.'),
}).meta({
  id: 'NewVerification',
  description: 'It needs accepted_issuer_dids or trust_anchors, and dcql_query or presentation_definition.',
  examples: [
    {
      profile: 'oid4vp-1.0',
      accepted_issuer_dids: ['did:webvh:scid:registry.example.org:api:v1:did:id'],
      dcql_query: {
        credentials: [
          {
            id: 'id',
            format: 'dc+sd-jwt',
            meta: { vct_values: ['demo-id-v1'] },
            claims: [{ path: ['birth_date'] }],
          },
        ],
      },
    },
  ],
});

export type CreateRequest = z.output<typeof createRequest>;
