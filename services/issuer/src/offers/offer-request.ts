import { epochSeconds } from '@svc-trust/crypto';
import { type JsonObject, quote } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';
import { X509 } from '@svc-trust/status-lists';
import { anyObject, fields, isoTime, type Warnings } from '@svc-trust/validation';
import * as z from 'zod';
import type { Issuer, IssuerIdentity } from '../issuer';
import type { Metadata } from '../metadata/metadata';
import { linksOf, reviewTypeLinks, type TypeLinks } from '../metadata/type-claims';
import { reviewOwnLinks } from '../metadata/type-metadata';
import { configurationOverride, noOverride } from '../signers';
import { checkClaims, type OfferedTypes } from './claims';
import { labelFields } from './labels';
import { checkBatchFits, checkOwnDid } from './profile-rules';
import { reviewCertificate } from './review-certificate';
import { typeLinkFields } from './schemas';
import { readSignedClaims } from './signed-claims';
import type { Offer } from './store';

export const TX_CODE_LENGTH = 6;
const TEN_YEARS_SEC = 315_360_000;

// Clients generated for the original system send 0 for a number that was not set.
const seconds = z.int().min(0).max(TEN_YEARS_SEC).optional();

const subjectData = z
  .union([anyObject, z.string()], 'must be an object')
  .describe(
    'The claims. The holder can withhold each of them, and in an SD-JWT each nested member and array item too. With SUBJECT_DATA_JWKS, they may come as a JWT that one of those keys has signed.',
  );

export const offerRequest = fields({
  metadata_credential_supported_id: z
    .array(z.string())
    .min(1)
    .max(50)
    .describe('The ids of the types that are offered. The wallet collects each once.'),
  credential_subject_data: subjectData.optional(),
  ...labelFields,
  offer_validity_seconds: seconds.describe(
    'How long the offer can be collected. Without it, or with 0, OFFER_VALIDITY_SEC decides. An offer also ends at credential_valid_until.',
  ),
  deferred_offer_validity_seconds: seconds.describe(
    "How long a deferred offer lasts from the wallet's first request for it. Without this, the offer keeps its end.",
  ),
  credential_valid_from: isoTime.optional().describe('When the credential becomes valid: its nbf.'),
  credential_valid_until: isoTime.optional().describe('When it expires: its exp.'),
  status_lists: z
    .array(z.string().trim())
    .max(50)
    .optional()
    .describe(
      'The statusRegistryUrl of lists. The first with room is used. Without one, only a revocable type can be revoked.',
    ),
  grant: z
    .enum(['pre-authorized_code', 'authorization_code'])
    .optional()
    .describe(
      'With authorization_code, the person signs in first. It is the default if there is a holder_subject.',
    ),
  holder_subject: z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe("The sub, at the operator's OpenID provider, of the one person who may collect the offer."),
  tx_code: fields({
    length: z.int().min(4).max(12).optional().meta({ default: TX_CODE_LENGTH }),
    description: z.string().max(300).optional(),
  })
    .optional()
    .describe(
      'Protects the offer with digits, which you send to the person by another way. Five wrong tries cancel the offer.',
    ),
  credential_metadata: fields({
    deferred: z
      .boolean()
      .optional()
      .describe('The credential is issued later. Its claims may come later too.'),
    ...typeLinkFields,
  })
    .optional()
    .describe('All but deferred go into the credential, in the clear.'),
  offer_by_reference: z
    .boolean()
    .optional()
    .describe('Gives a short deeplink, with credential_offer_uri. The default is OFFER_BY_REFERENCE.'),
  configuration_override: configurationOverride
    .optional()
    .describe('Signs with another DID or key of the key ring. The status list must be of the same DID.'),
}).meta({
  id: 'NewOffer',
  examples: [
    {
      metadata_credential_supported_id: ['demo-id'],
      credential_subject_data: { given_name: 'Sample', family_name: 'Holder', birth_date: '1990-04-12' },
    },
  ],
});

export type OfferRequest = z.infer<typeof offerRequest>;

function typeLinksIn({ credential_metadata: given }: OfferRequest): TypeLinks | undefined {
  const { deferred: _deferred, ...links } = given ?? {};
  return Object.keys(links).length > 0 ? links : undefined;
}

/** Checks what the schema cannot, and returns the types and claims. A deferred offer may have no claims yet. */
export function checkOfferRequest(
  request: OfferRequest,
  { identity, settings }: Pick<Issuer, 'identity' | 'settings'>,
  warnings: Warnings,
  types = typesIn(request, identity),
): { types: OfferedTypes['types']; claims: JsonObject | undefined } {
  const { credential_valid_from: from, credential_valid_until: until } = request;
  const { metadata, signers, subjectDataKeys } = identity;
  const offered = { types, links: typeLinksIn(request) };
  if (from && until && epochSeconds(until) <= epochSeconds(from))
    throw invalidRequest('credential_valid_until: must be after credential_valid_from');
  if (until && until <= new Date()) throw invalidRequest('credential_valid_until: is in the past');
  reviewOptions(request, warnings);
  reviewLinks(offered, metadata, warnings.at('credential_metadata'));

  const { credential_subject_data: given = {} } = request;
  const claims =
    typeof given === 'string' ? readSignedClaims(given, subjectDataKeys, settings.CLOCK_SKEW_SEC) : given;
  checkOwnDid(request, identity);
  checkBatchFits(claims, identity, 'credential_subject_data');
  if (signers.certificate)
    reviewCertificate(
      { validFrom: from, validUntil: until, chain: signers.certificate.chain },
      types,
      claims,
      warnings,
    );
  if (request.credential_metadata?.deferred && Object.keys(claims).length === 0)
    return { types, claims: undefined };
  checkClaims(claims, offered, 'credential_subject_data', warnings.at('credential_subject_data'));
  return { types, claims };
}

/** What a request says about its credentials beside their claims. */
export async function termsIn(
  request: OfferRequest,
  types: OfferedTypes['types'],
  { signers: { did } }: IssuerIdentity,
): Promise<Pick<Offer, 'validFrom' | 'validUntil' | 'typeLinks' | 'signing' | 'statusListUrls'>> {
  const { configuration_override: override, status_lists: urls } = request;
  const choice = [...types.values()].some(({ signer }) => signer === 'did') ? did?.credential : undefined;
  if (!choice && Object.keys(override ?? {}).length > 0) throw noOverride();
  return {
    validFrom: request.credential_valid_from,
    validUntil: request.credential_valid_until,
    typeLinks: typeLinksIn(request),
    signing: (await choice?.choose(override)) ?? { did: X509 },
    statusListUrls: urls?.length ? urls : undefined,
  };
}

function typesIn(
  { metadata_credential_supported_id: ids }: OfferRequest,
  { metadata: { types, leftOut }, profile }: IssuerIdentity,
): OfferedTypes['types'] {
  return new Map(
    ids.map((id) => {
      const type = types.get(id);
      if (type) return [id, type];
      if (leftOut.includes(id))
        throw invalidRequest(
          `metadata_credential_supported_id: ISSUER_PROFILE=${profile.name} issues only SD-JWTs under the DID, and ${quote(id)} is none`,
        );
      const [rightId, meant] = [...types].find(([, { name }]) => name === id) ?? [];
      const hint = rightId
        ? `that is the ${meant?.layout ? 'doctype' : 'vct'} of the type ${quote(rightId)}`
        : `the metadata has ${quote([...types.keys()])}`;
      throw invalidRequest(`metadata_credential_supported_id: the type ${quote(id)} is unknown; ${hint}`);
    }),
  );
}

function reviewOptions(request: OfferRequest, warnings: Warnings): void {
  if (request.offer_validity_seconds === 0)
    warnings
      .at('offer_validity_seconds')
      .add('0 counts as not given, so the offer lasts as OFFER_VALIDITY_SEC says');
  if (request.deferred_offer_validity_seconds && !request.credential_metadata?.deferred)
    warnings
      .at('deferred_offer_validity_seconds')
      .add('it has no effect without credential_metadata.deferred');
  if (request.configuration_override?.key_pin !== undefined)
    warnings
      .at('configuration_override', 'key_pin')
      .add('it has no effect and is not stored; HSM_USER_PIN opens all keys');
}

function reviewLinks({ types, links }: OfferedTypes, metadata: Metadata, warnings: Warnings): void {
  if (!links) return;
  if ([...types.values()].some(({ layout }) => layout))
    warnings.add(`an mdoc has no place for ${quote(Object.keys(links))}`);
  reviewTypeLinks(links, warnings);
  for (const type of types.values())
    reviewOwnLinks(metadata.documents, type.name, linksOf(type, links), warnings);
  if (new Set([...types.values()].map(({ name }) => name)).size > 1)
    warnings.add(
      `${quote(Object.keys(links))} goes into the credential of each type, but can describe only one`,
    );
}
