// Made-up credentials of the EU's and ISO's types, for trying a verifier out without an issuer.
import { fullDate, issueMdoc, issueSdJwt } from '@svc-trust/credentials';
import { type CertifiedSigner, epochSeconds, exportPublicJwk, generatePrivateKey } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { type HeldCredential, hold } from './held-credential';

export const SAMPLE_KINDS = ['mdl', 'pid', 'pid-sd-jwt', 'age'] as const;
export type SampleKind = (typeof SAMPLE_KINDS)[number];

const LIFETIME_MS = 30 * 86_400_000;
const BORN = '1990-04-12';

function contentOf(
  kind: SampleKind,
  country: string,
  from: Date,
  until: Date,
): { type: string; namespace?: string; claims: JsonObject } {
  const day = (time: Date): unknown => fullDate(time.toISOString().slice(0, 10));
  const person = {
    family_name: 'Holder',
    given_name: 'Sample',
    issuing_country: country,
    issuing_authority: 'Sample Office',
  };
  const pid = { ...person, place_of_birth: { country } };
  const licence = {
    ...person,
    birth_date: fullDate(BORN),
    issue_date: day(from),
    expiry_date: day(until),
    document_number: 'S0001234',
    driving_privileges: [{ vehicle_category_code: 'B', issue_date: day(from) }],
    un_distinguishing_sign: country,
    age_over_18: true,
  };
  return {
    mdl: { type: 'org.iso.18013.5.1.mDL', namespace: 'org.iso.18013.5.1', claims: licence },
    pid: {
      type: 'eu.europa.ec.eudi.pid.1',
      claims: { ...pid, birth_date: fullDate(BORN), nationality: [country] },
    },
    'pid-sd-jwt': { type: 'urn:eudi:pid:1', claims: { ...pid, birthdate: BORN, nationalities: [country] } },
    age: { type: 'eu.europa.ec.av.1', claims: { age_over_18: true } },
  }[kind];
}

export async function makeSample(kind: SampleKind, by: CertifiedSigner): Promise<HeldCredential> {
  const key = generatePrivateKey('ES256');
  const [jwk, validFrom, validUntil] = [exportPublicJwk(key), new Date(), new Date(Date.now() + LIFETIME_MS)];
  const {
    type,
    namespace = type,
    claims,
  } = contentOf(kind, by.chain[0]?.country ?? 'ZZ', validFrom, validUntil);
  const plain = { vct: type, iat: epochSeconds(validFrom), exp: epochSeconds(validUntil), cnf: { jwk } };
  const token = await (kind === 'pid-sd-jwt'
    ? issueSdJwt({ typ: 'dc+sd-jwt', plain, disclosable: claims }, by)
    : issueMdoc(
        { docType: type, nameSpaces: { [namespace]: claims }, deviceKey: jwk, validFrom, validUntil },
        by,
      ));
  return hold(token, [key]);
}
