// Ready-made queries, for `dcql_query`.
import type { CredentialQuery, DcqlQuery } from './generated/types';

const AGE_PROOF = 'eu.europa.ec.av.1';
const PID = 'eu.europa.ec.eudi.pid.1';
const [LICENCE, LICENCE_NAMESPACE] = ['org.iso.18013.5.1.mDL', 'org.iso.18013.5.1'];

// The PID's attributes that have another name in an SD-JWT VC: PID rulebook 1.7.
const PID_PATHS = new Map(
  Object.entries({
    birth_date: ['birthdate'],
    nationality: ['nationalities'],
    portrait: ['picture'],
    resident_address: ['address', 'formatted'],
    resident_country: ['address', 'country'],
    resident_state: ['address', 'region'],
    resident_city: ['address', 'locality'],
    resident_postal_code: ['address', 'postal_code'],
    resident_street: ['address', 'street_address'],
    family_name_birth: ['birth_family_name'],
    given_name_birth: ['birth_given_name'],
    email_address: ['email'],
    mobile_phone_number: ['phone_number'],
    expiry_date: ['date_of_expiry'],
    issuance_date: ['date_of_issuance'],
  }),
);

function mdocQuery(
  id: string,
  docType: string,
  namespace: string,
  elements: readonly string[],
): CredentialQuery {
  return {
    id,
    format: 'mso_mdoc',
    meta: { doctype_value: docType },
    claims: elements.map((element) => ({ path: [namespace, element] })),
  };
}

/** The result is under `age`. SUCCESS means that the person is 18 or older: an answer of false fails. */
export function over18Query({
  from = 'age-proof',
}: { from?: 'age-proof' | 'driving-licence' } = {}): DcqlQuery {
  const [docType, namespace] = from === 'age-proof' ? [AGE_PROOF, AGE_PROOF] : [LICENCE, LICENCE_NAMESPACE];
  const claims = [{ path: [namespace, 'age_over_18'], values: [true] }];
  return { credentials: [{ ...mdocQuery('age', docType, namespace, []), claims }] };
}

export interface PidQueryOptions {
  /** By their names in the mdoc. */
  attributes?: readonly string[];
  /** Without it, the wallet chooses. */
  format?: 'mso_mdoc' | 'dc+sd-jwt';
}

/** The EU's person identification data. The result is under `pid_mdoc` or `pid_sd_jwt`. */
export function euPidQuery({
  attributes = ['family_name', 'given_name', 'birth_date'],
  format,
}: PidQueryOptions = {}): DcqlQuery {
  const both: CredentialQuery[] = [
    mdocQuery('pid_mdoc', PID, PID, attributes),
    {
      id: 'pid_sd_jwt',
      format: 'dc+sd-jwt',
      meta: { vct_values: ['urn:eudi:pid:1'] },
      claims: attributes.map((name) => ({ path: PID_PATHS.get(name) ?? [name] })),
    },
  ];
  if (format) return { credentials: both.filter((query) => query.format === format) };
  return { credentials: both, credential_sets: [{ options: both.map(({ id }) => [id]) }] };
}

/** An ISO 18013-5 driving licence. The result is under `licence`. */
export function drivingLicenceQuery({
  elements = ['family_name', 'given_name', 'expiry_date', 'driving_privileges'],
}: { elements?: readonly string[] } = {}): DcqlQuery {
  return { credentials: [mdocQuery('licence', LICENCE, LICENCE_NAMESPACE, elements)] };
}
