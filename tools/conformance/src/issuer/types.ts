import type { JsonObject } from '@svc-trust/encoding';

const issuance = { revocable: true, renewable: true, validity_seconds: 30 * 86_400 };
const attested = { key_attestations_required: {} };

/** By the suite's name of the format. Each takes key attestation in another form. */
export const TYPES = {
  sd_jwt_vc: {
    format: 'dc+sd-jwt',
    vct: 'urn:eudi:pid:1',
    issuance,
    proof_types_supported: { jwt: attested },
  },
  mdoc: {
    format: 'mso_mdoc',
    doctype: 'org.iso.18013.5.1.mDL',
    issuance,
    proof_types_supported: { attestation: attested },
  },
  // Outside its HAIP plan, the suite cannot check a JWT status list whose key is in x5c.
  unattested: { format: 'dc+sd-jwt', vct: 'urn:eudi:pid:1', issuance: { ...issuance, revocable: false } },
};
export type TypeId = keyof typeof TYPES;

const NAMES = {
  given_name: 'Sample',
  family_name: 'Holder',
  issuing_country: 'ZZ',
  issuing_authority: 'Test',
};
const TERM = { issue_date: '2024-01-01', expiry_date: '2040-01-01' };

export function claimsOf(type: string): JsonObject {
  if (type !== 'mdoc')
    return { ...NAMES, birthdate: '1990-04-12', nationalities: ['ZZ'], place_of_birth: { country: 'ZZ' } };
  return {
    ...NAMES,
    ...TERM,
    birth_date: '1990-04-12',
    document_number: '1',
    un_distinguishing_sign: 'ZZ',
    portrait: '/9j/2Q==',
    driving_privileges: [{ vehicle_category_code: 'B', ...TERM }],
  };
}
