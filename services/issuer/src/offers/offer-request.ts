import { epochSeconds } from '@svc-trust/crypto';
import { type JsonObject, quote } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';
import { anyObject, describedAs, fields, isoTime, type Warnings } from '@svc-trust/validation';
import * as z from 'zod';
import type { Metadata } from '../metadata/metadata';
import { linksOf, reviewTypeLinks, type TypeLinks } from '../metadata/type-claims';
import { reviewOwnLinks } from '../metadata/type-metadata';
import { overrideFields } from '../signers';
import { checkClaims, type OfferedTypes } from './claims';
import { typeLinkFields } from './schemas';

export const TX_CODE_LENGTH = 6;
const TEN_YEARS_SEC = 315_360_000;

// Clients generated for the original system send 0 for a number that was not set.
const seconds = z.int().min(0).max(TEN_YEARS_SEC).optional();

const subjectData = z
  .unknown()
  .refine(
    (data) => typeof data !== 'string',
    'must be an object, not text; the issuer has no keys with which to check claims that come as a signed JWT',
  )
  .pipe(anyObject);

export const offerRequest = fields({
  metadata_credential_supported_id: z.array(z.string()).min(1).max(50),
  credential_subject_data: describedAs(subjectData, anyObject).optional(),
  offer_validity_seconds: seconds.describe('0 counts as not given.'),
  deferred_offer_validity_seconds: seconds.describe(
    "How long a deferred offer lasts from the wallet's first request for it.",
  ),
  credential_valid_from: isoTime.optional(),
  credential_valid_until: isoTime.optional(),
  status_lists: z
    .array(z.string().trim())
    .max(50)
    .optional()
    .describe(
      'The statusRegistryUrl of lists. The first with room is used. Without one, it cannot be revoked.',
    ),
  tx_code: fields({
    length: z.int().min(4).max(12).optional().meta({ default: TX_CODE_LENGTH }),
    description: z.string().max(300).optional(),
  })
    .optional()
    .describe('Asks for a code that the person gets by another way.'),
  credential_metadata: fields({ deferred: z.boolean().optional(), ...typeLinkFields })
    .optional()
    .describe('All but deferred go into the credential, in the clear.'),
  offer_by_reference: z.boolean().optional(),
  configuration_override: fields({
    ...overrideFields,
    key_pin: z.string().optional().describe('It has no effect.'),
  }).optional(),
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

export function typeLinksIn({ credential_metadata: given }: OfferRequest): TypeLinks | undefined {
  const { deferred: _deferred, ...links } = given ?? {};
  return Object.keys(links).length > 0 ? links : undefined;
}

/** Checks what the schema cannot, and returns the claims. A deferred offer may have none yet. */
export function checkOfferRequest(
  request: OfferRequest,
  metadata: Metadata,
  warnings: Warnings,
): JsonObject | undefined {
  const { credential_valid_from: from, credential_valid_until: until } = request;
  const offered = { types: typesIn(request, metadata), links: typeLinksIn(request) };
  if (from && until && epochSeconds(until) <= epochSeconds(from))
    throw invalidRequest('credential_valid_until: must be after credential_valid_from');
  if (until && until <= new Date()) throw invalidRequest('credential_valid_until: is in the past');
  reviewOptions(request, warnings);
  reviewLinks(offered, metadata, warnings.at('credential_metadata'));

  const claims = request.credential_subject_data ?? {};
  if (request.credential_metadata?.deferred && Object.keys(claims).length === 0) return undefined;
  checkClaims(claims, offered, 'credential_subject_data', warnings.at('credential_subject_data'));
  return claims;
}

function typesIn(
  { metadata_credential_supported_id: ids }: OfferRequest,
  { types }: Metadata,
): OfferedTypes['types'] {
  return new Map(
    ids.map((id) => {
      const type = types.get(id);
      if (type) return [id, type];
      const [idOfVct] = [...types].find(([, { vct }]) => vct === id) ?? [];
      const hint = idOfVct
        ? `that is the vct of the type ${quote(idOfVct)}`
        : `the metadata has ${quote([...types.keys()])}`;
      throw invalidRequest(`metadata_credential_supported_id: the type ${quote(id)} is unknown; ${hint}`);
    }),
  );
}

function reviewOptions(request: OfferRequest, warnings: Warnings): void {
  if (!request.status_lists?.length)
    warnings.at('status_lists').add('the offer names no status list, so its credential can never be revoked');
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
  reviewTypeLinks(links, warnings);
  for (const type of types.values()) reviewOwnLinks(metadata, type.vct, linksOf(type, links), warnings);
  if (new Set([...types.values()].map(({ vct }) => vct)).size > 1)
    warnings.add(
      `${quote(Object.keys(links))} goes into the credential of each type, but can describe only one`,
    );
}
