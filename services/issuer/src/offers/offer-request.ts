import { epochSeconds, type JsonObject, quote } from '@svc-trust/crypto';
import { anyObject, fields, invalidRequest, isoTime } from '@svc-trust/runtime';
import * as z from 'zod';
import type { Metadata } from '../metadata/metadata';
import { configurationOverride } from '../signers';
import { checkClaims } from './claims';

const TEN_YEARS_SEC = 315_360_000;

export const offerRequest = fields({
  metadata_credential_supported_id: z.array(z.string()).min(1).max(50),
  credential_subject_data: anyObject.optional(),
  offer_validity_seconds: z.int().min(1).max(TEN_YEARS_SEC).optional(),
  credential_valid_from: isoTime.optional(),
  credential_valid_until: isoTime.optional(),
  status_lists: z.array(z.string().trim()).max(50).optional(),
  tx_code: fields({
    length: z.int().min(4).max(12).optional(),
    description: z.string().max(300).optional(),
  }).optional(),
  credential_metadata: fields({ deferred: z.boolean().optional() }).optional(),
  offer_by_reference: z.boolean().optional(),
  configuration_override: configurationOverride.optional(),
});

export type OfferRequest = z.infer<typeof offerRequest>;

/** Checks what the schema cannot, and returns the claims. A deferred offer may have none yet. */
export function checkOfferRequest(request: OfferRequest, metadata: Metadata): JsonObject | undefined {
  const {
    metadata_credential_supported_id: ids,
    credential_valid_from: from,
    credential_valid_until: until,
  } = request;
  const unknown = ids.find((id) => !metadata.configurations.has(id));
  if (unknown !== undefined) {
    const known = quote([...metadata.configurations.keys()]);
    throw invalidRequest(
      `metadata_credential_supported_id: the type ${quote(unknown)} is unknown; the metadata has ${known}`,
    );
  }
  if (from && until && epochSeconds(until) <= epochSeconds(from))
    throw invalidRequest('credential_valid_until: must be after credential_valid_from');
  if (until && until <= new Date()) throw invalidRequest('credential_valid_until: is in the past');

  const claims = request.credential_subject_data ?? {};
  if (request.credential_metadata?.deferred && Object.keys(claims).length === 0) return undefined;
  checkClaims(claims, ids, metadata, 'credential_subject_data');
  return claims;
}
