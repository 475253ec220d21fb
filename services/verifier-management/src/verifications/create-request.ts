import { TRANSACTION_HASHES } from '@svc-trust/credentials';
import { FormatError } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import {
  anyObject,
  didText,
  fields,
  isLanguageTag,
  openFields,
  parsed,
  translations,
} from '@svc-trust/validation';
import { CLIENT_ID_PREFIXES, PROFILE_NAMES, RESPONSE_MODES } from '@svc-trust/verifications';
import * as z from 'zod';
import { dcqlQuery } from '../queries/dcql-query';
import { presentationDefinition } from '../queries/presentation-definition';
import { trustFields } from './trust-fields';

const MAX_ATTACHMENTS = 20;
const UNSAFE_SCHEMES = ['javascript:', 'data:', 'vbscript:', 'file:', 'blob:', 'about:'];

const nameOrLogo = z.string().refine((name) => {
  const [, tag = 'en'] = /^(?:client_name|logo_uri)(?:#(.*))?$/s.exec(name) ?? [undefined, ''];
  return isLanguageTag(tag);
}, 'must be client_name or logo_uri, perhaps with "#" and a language tag');

/** An app's own scheme is fine: the wallet opens the URI, we never do. */
function redirectUri(text: string): string {
  const url = URL.parse(text);
  if (!url || UNSAFE_SCHEMES.includes(url.protocol))
    throw new FormatError('must be an absolute https URL or an app link');
  if (url.searchParams.has('response_code'))
    throw new FormatError('must not have a response_code; the verifier adds it');
  return url.href;
}

function origin(text: string): string {
  const base = parse.baseUrl(text.trim());
  if (base === new URL(base).origin) return base;
  throw new FormatError(`must have no path; the page's origin is ${new URL(base).origin}`);
}

const credentialIds = z.array(z.string()).min(1);

const transaction = openFields({
  type: z.string().min(1),
  credential_ids: credentialIds,
  transaction_data_hashes_alg: z.array(z.enum(TRANSACTION_HASHES)).min(1).optional(),
}).meta({ id: 'Transaction', description: 'Its further members are those of its type.' });

const verifierInfo = fields({
  format: z.string().min(1),
  data: z.union([z.string().min(1), anyObject], 'must be a string or an object'),
  credential_ids: credentialIds.optional(),
}).meta({ id: 'VerifierInfo' });

export const reference = z.string().min(1).max(200);

export const verificationPurpose = fields({
  scope: z.string().regex(/\S/, 'must not be blank').optional(),
  purpose_name: translations.optional(),
  purpose_description: translations.optional(),
}).meta({
  id: 'VerificationPurpose',
  description:
    'Names and descriptions are by language tag, and need a text under "default". Under swiss they are published, with the query.',
});

export const EXAMPLE_ISSUER = 'did:web:put-the-did-of-your-issuer-here.example';

export const createRequest = fields({
  ...trustFields,
  profile: z
    .enum(PROFILE_NAMES)
    .optional()
    .describe(
      'The kind of wallet that will answer. Strict OpenID4VP 1.0 wallets need oid4vp-1.0, the swiyu wallets swiss, and EU wallets haip. The default is VERIFIER_PROFILE.',
    ),
  client_id_prefix: z
    .enum(CLIENT_ID_PREFIXES)
    .optional()
    .describe(
      'Whether the verifier names itself by its DID or by its certificate. Only oid4vp-1.0 has a choice, and takes the DID by default.',
    ),
  request_uri_method: z
    .enum(['get', 'post'])
    .optional()
    .describe('With post, the wallet may send a nonce of its own, which goes into the signed request.'),
  jwt_secured_authorization_request: z
    .boolean()
    .optional()
    .describe('Whether the request is signed. Only svc has a choice, and does not sign by default.'),
  response_mode: z
    .enum(RESPONSE_MODES)
    .optional()
    .describe('With direct_post.jwt, the wallet encrypts its answer to a key of this verification alone.'),
  presentation_definition: presentationDefinition
    .optional()
    .describe(
      'What you ask for, in the older query language. If you give both queries, the wallet answers one.',
    ),
  dcql_query: dcqlQuery.optional().describe('What you ask for.'),
  configuration_override: fields({
    external_url: parsed(parse.baseUrl).optional(),
    verifier_did: didText.optional(),
    verification_method: parsed(parse.verificationMethod).optional(),
    key_id: z.string().min(1).optional().describe('A key of SIGNING_KEY_RING, or of the HSM.'),
    key_pin: z.string().optional().describe('It has no effect: HSM_USER_PIN opens all keys.'),
    client_metadata: z
      .record(nameOrLogo, z.string().min(1))
      .optional()
      .describe('client_name and logo_uri, also with a language tag, for this request.'),
  })
    .optional()
    .describe('Replaces settings for this verification alone.'),
  verification_purpose: verificationPurpose.optional().describe('Why you ask. The wallet shows it.'),
  redirect_uri: parsed(redirectUri)
    .optional()
    .describe(
      'For a wallet on the same device: where it sends the browser afterwards, with a response_code added.',
    ),
  origin: parsed(origin)
    .optional()
    .describe("The origin of your page, if it will ask through the browser's Digital Credentials API."),
  transaction_data: z
    .array(transaction)
    .min(1)
    .max(MAX_ATTACHMENTS)
    .optional()
    .describe('What the holder approves by presenting.'),
  verifier_info: z
    .array(verifierInfo)
    .min(1)
    .max(MAX_ATTACHMENTS)
    .optional()
    .describe('Documents about you that are passed to the wallet, such as a registration certificate.'),
  result_claims: z.enum(['disclosed', 'requested']).optional().meta({
    default: 'disclosed',
    description:
      'With requested, only the claims that you asked for are kept, beside iss and the type. No evidence is kept.',
  }),
  include_verified_issuer: z.boolean().optional().meta({
    default: false,
    description:
      "Adds verified_issuer to each credential's claims: a name that, unlike iss, no other issuer can take.",
  }),
  reference: reference
    .optional()
    .describe('Your own text, by which the verification can be found. It is in no event.'),
}).meta({
  id: 'NewVerification',
  description: 'It needs someone to trust, and dcql_query or presentation_definition.',
  examples: [
    {
      profile: 'oid4vp-1.0',
      accepted_issuer_dids: [EXAMPLE_ISSUER],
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
