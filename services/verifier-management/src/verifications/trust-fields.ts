import { type Certificate, parseCertificates } from '@svc-trust/crypto';
import { FormatError } from '@svc-trust/encoding';
import { parse } from '@svc-trust/settings';
import { didText, fields, parsed } from '@svc-trust/validation';
import type { TrustedCertificate } from '@svc-trust/verifications';
import * as z from 'zod';

const MAX_TRUST_ANCHORS = 20;
const MAX_TRUSTED_CERTIFICATES = 100;

const baseUrl = parsed((text) => parse.baseUrl(text.trim()));

const trustAnchor = fields({
  did: didText.describe('The DID that signs the statements.'),
  trust_registry_uri: baseUrl.describe('Where its trust list is.'),
  require: z
    .enum(['issuance', 'identity'])
    .optional()
    .describe(
      'By default issuance under 1.0, and identity under 2.0, where a protected type always needs its right.',
    ),
  protocol: z.enum(['1.0', '2.0'], 'must be the text "1.0" or "2.0"').optional().meta({ default: '1.0' }),
}).meta({ id: 'TrustAnchor' });

/** Of a pasted chain, nobody could tell which certificate was meant, and its root trusts far more than its leaf. */
function oneCertificate(text: string): Certificate {
  if (text.split('-----BEGIN CERTIFICATE', 3).length < 3) return parseCertificates(text)[0];
  throw new FormatError(
    'it holds several certificates; give the one to trust, and each further one in an entry of its own',
  );
}

const trustedCertificate = fields({
  certificate: parsed(oneCertificate).describe('PEM: a root, an intermediate or the signer itself.'),
  credential_types: z
    .array(z.string().trim().min(1))
    .min(1)
    .optional()
    .describe('The vcts and doctypes that it may sign. Without them, any.'),
  iso_profile: z.boolean().optional().meta({
    default: false,
    description: 'Also holds the chain to ISO 18013-5 Annex B: its extensions, lifetimes and country.',
  }),
  check_revocation: z
    .boolean()
    .optional()
    .meta({ default: true, description: 'With false, no certificate revocation list is read.' }),
}).meta({ id: 'TrustedCertificate' });

/** The ways to say whom a verification trusts. */
export const trustFields = {
  accepted_issuer_dids: z.array(didText).optional().describe('Issuers that you trust, by their DIDs.'),
  trust_anchors: z
    .array(trustAnchor)
    .max(MAX_TRUST_ANCHORS)
    .optional()
    .describe('Bodies that you trust to say who may issue.'),
  accepted_issuer_urls: z
    .array(baseUrl)
    .optional()
    .describe('Issuers that you trust, by their https URLs. Their keys are at /.well-known/jwt-vc-issuer.'),
  trusted_certificates: z
    .array(trustedCertificate)
    .max(MAX_TRUSTED_CERTIFICATES)
    .optional()
    .describe('Certificates under which you trust issuers.'),
  trusted_lists: z
    .array(z.string().trim().min(1))
    .optional()
    .describe('Lists of such certificates, by their names in TRUSTED_LISTS_FILE.'),
};

export const TRUST_FIELDS = Object.keys(trustFields) as (keyof typeof trustFields)[];

export function storedCertificate(given: z.output<typeof trustedCertificate>): TrustedCertificate {
  return {
    certificate: given.certificate.der.toString('base64'),
    credentialTypes: given.credential_types,
    isoProfile: given.iso_profile ?? false,
    checkRevocation: given.check_revocation ?? true,
  };
}
