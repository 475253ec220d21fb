// What a business system is told about its offers.
import { CREDENTIAL_STATUSES, LATER_PHASES } from '@svc-trust/events';
import { time, uuid, warningList } from '@svc-trust/http';
import * as z from 'zod';

export const CREDENTIALS = '/management/api/credentials';

export const credentialStatus = z.enum(CREDENTIAL_STATUSES).meta({ id: 'CredentialStatus' });

export const credentialPhase = z.enum(['OFFERED', ...LATER_PHASES]).meta({
  id: 'CredentialPhase',
  description: 'Finer than the status. IN_PROGRESS and DEFERRED read as OFFERED, and EXPIRED as CANCELLED.',
});

export const walletEvent = z
  .enum(['credential_accepted', 'credential_failure', 'credential_deleted'])
  .meta({ id: 'WalletEvent' });

const link = z.string().trim().min(1).max(2000).optional();
export const typeLinkFields = {
  'vct#integrity': link,
  vct_metadata_uri: link,
  'vct_metadata_uri#integrity': link,
};

export const createdOffer = z
  .object({
    management_id: uuid,
    offer_id: uuid.describe('The same, for clients of swiyu 4.x.'),
    offer_deeplink: z.string(),
    tx_code: z.string().optional(),
    warnings: warningList.optional(),
  })
  .meta({ id: 'Offer' });
export type CreatedOffer = z.output<typeof createdOffer>;

export const credentialState = z
  .object({ status: credentialStatus, phase: credentialPhase })
  .meta({ id: 'CredentialState' });

export const changedStatus = z
  .object({ id: uuid, ...credentialState.shape, warnings: warningList.optional() })
  .meta({ id: 'StatusChange' });

export const shownIssuance = z
  .object({ at: time, credential_configuration_id: z.string(), count: z.int() })
  .meta({ id: 'Issuance' });

const listEntries = z.object({
  uri: z.string(),
  indexes: z.array(z.int()),
  published: z.boolean().describe('Whether the published lists have the present status.'),
});

export const offerState = z.object({ status: credentialPhase }).meta({ id: 'OfferState' });

export const offerRecord = z
  .object({
    ...offerState.shape,
    metadata_credential_supported_id: z.array(z.string()),
    credential_metadata: z.object({ deferred: z.boolean(), ...typeLinkFields }),
    holder_jwks: z.array(z.string()).describe('As JSON text. They are kept only while an order is deferred.'),
    offer_expiration_timestamp: z.int(),
    deferred_offer_expiration_seconds: z.int().nullable(),
    credential_valid_from: time.nullable(),
    credential_valid_until: time.nullable(),
  })
  .meta({ id: 'OfferRecord', description: 'An offer as swiyu 4.x shows it. Its status is our phase.' });

export const credentialRow = z
  .object({
    id: uuid,
    ...credentialState.shape,
    metadata_credential_supported_id: z.array(z.string()),
    reference: z.string().nullable(),
    tags: z.array(z.string()),
    expires_at: time
      .nullable()
      .describe('The end of the credential. Before it is issued, that is known only if the offer names it.'),
    expired: z.boolean().describe('Whether it was issued, and is past its end.'),
    created_at: time,
    issued_at: time.nullable(),
  })
  .meta({ id: 'CredentialRow' });

export const credentialRecord = z
  .object({
    ...credentialRow.shape,
    credential_metadata: z.object({ deferred: z.boolean(), ...typeLinkFields }),
    issuer_did: z.string().describe('Empty if the certificate signs all its types.'),
    offer_expires_at: time,
    credential_valid_from: time.nullable(),
    credential_valid_until: time.nullable(),
    status_list: listEntries.nullable().describe('The first of status_lists.'),
    status_lists: z.array(listEntries),
    issued: shownIssuance.nullable().describe('The first of the issuances.'),
    issuances: z
      .array(shownIssuance)
      .describe('One for each type that was collected, and one for each renewal.'),
    notification: z.object({ event: walletEvent, at: time }).nullable(),
    credential_offers: z.array(offerRecord).describe('The one offer, for clients of swiyu 4.x.'),
  })
  .meta({ id: 'CredentialRecord' });
