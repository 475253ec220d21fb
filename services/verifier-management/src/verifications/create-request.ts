import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import { admit, type OutboundPolicy, registryPolicy } from '@svc-trust/http';
import { isSecureUrl, parse } from '@svc-trust/settings';
import { didText, fields, isLanguageTag, parsed } from '@svc-trust/validation';
import { PROFILE_NAMES, RESPONSE_MODES } from '@svc-trust/verifications';
import * as z from 'zod';
import type { Config } from '../config';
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

/** A URL that the verifier would refuse to read is refused now, and not when the wallet is waiting. */
function trustRegistryUri(text: string, policy: OutboundPolicy): string {
  const url = parse.baseUrl(text.trim());
  try {
    admit(url, policy);
  } catch (error) {
    throw new FormatError(messageOf(error));
  }
  return url;
}

function secureUrl(url: string, { ALLOW_INSECURE_LOOPBACK }: Config): string {
  if (isSecureUrl(url, ALLOW_INSECURE_LOOPBACK)) return url;
  throw new FormatError(`${quote(url)} must be https`);
}

/** An app's own scheme is fine: the wallet opens the URI, we never do. */
function redirectUri(text: string, settings: Config): string {
  const url = URL.parse(text);
  if (!url || UNSAFE_SCHEMES.includes(url.protocol))
    throw new FormatError('must be an absolute https URL or an app link');
  if (url.searchParams.has('response_code'))
    throw new FormatError('must not have a response_code; the verifier adds it');
  return url.protocol === 'http:' ? secureUrl(url.href, settings) : url.href;
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the schema is the type's source
export function createRequestSchema(settings: Config) {
  const policy = registryPolicy(settings.ACCEPTED_REGISTRY_HOSTS, settings.ALLOW_INSECURE_LOOPBACK);
  const trustAnchor = fields({
    did: didText,
    trust_registry_uri: parsed((text) => trustRegistryUri(text, policy)),
    require: z.enum(['issuance', 'identity']).optional(),
  });
  return fields({
    accepted_issuer_dids: z.array(didText).optional(),
    trust_anchors: z.array(trustAnchor).max(MAX_TRUST_ANCHORS).optional(),
    profile: z.enum(PROFILE_NAMES).optional(),
    jwt_secured_authorization_request: z.boolean().optional(),
    response_mode: z.enum(RESPONSE_MODES).optional(),
    presentation_definition: presentationDefinition.optional(),
    dcql_query: dcqlQuery.optional(),
    configuration_override: fields({
      external_url: parsed((text) => secureUrl(parse.baseUrl(text), settings)).optional(),
      verifier_did: didText.optional(),
      verification_method: parsed(parse.verificationMethod).optional(),
      key_id: z.string().min(1).optional(),
    }).optional(),
    verification_purpose: fields({
      scope: z.string().regex(/\S/, 'must not be blank').optional(),
      purpose_name: translations.optional(),
      purpose_description: translations.optional(),
    }).optional(),
    redirect_uri: parsed((text) => redirectUri(text, settings)).optional(),
  });
}

export type CreateRequest = z.infer<ReturnType<typeof createRequestSchema>>;
