import { checkDisclosable } from '@svc-trust/credentials';
import { canonicalJson } from '@svc-trust/crypto';
import { FormatError, type JsonObject, parseJson, quote } from '@svc-trust/encoding';
import { ISSUANCE_STATEMENT, isV2Type, METADATA_STATEMENT, VERIFICATION_STATEMENT } from '@svc-trust/trust';
import { annotatedFields, languageTag, validate } from '@svc-trust/validation';
import * as z from 'zod';
import { completeClaims, V2_CLAIMS } from './claims-v2';

// The statement's own fields, in either representation.
const RESERVED = ['iss', 'sub', 'vct', 'iat', 'nbf', 'exp', 'status', 'cnf', 'id', '_sd_alg'];
const RESERVED_IN_V2 = ['iss', 'sub', 'jti', 'iat', 'nbf', 'exp', 'status'];

// One statement must leave room for the subject's others.
const MAX_CLAIMS_BYTES = 256 * 1024;

/** RFC 2397. */
function isDataUrl(text: string): boolean {
  const [, mediaType, base64, data = ''] = /^data:([^,]*?)(;base64)?,(.*)$/is.exec(text) ?? [];
  if (mediaType === undefined || !/^([\w.+-]+\/[\w.+-]+)?(;[\w-]+=[\w.+%-]+)*$/.test(mediaType)) return false;
  return base64 ? /^[A-Za-z0-9+/]*={0,2}$/.test(data) : !/[^!-~]|%(?![0-9a-f]{2})/i.test(data);
}

const byLanguage = (value: z.ZodType<string>): z.ZodType =>
  z.record(languageTag, value).refine((map) => Object.keys(map).length > 0, 'needs at least one language');

const nonBlank = z.string().regex(/\S/, 'must not be blank');
const dataUrl = z
  .string()
  .refine(isDataUrl, 'must be a data URL (RFC 2397), such as data:image/png;base64,…');

const CLAIMS_BY_TYPE = new Map<string, z.ZodType>([
  [
    METADATA_STATEMENT,
    annotatedFields({
      orgName: byLanguage(nonBlank),
      logoUri: byLanguage(dataUrl).optional(),
      prefLang: languageTag.optional(),
    }),
  ],
  [ISSUANCE_STATEMENT, annotatedFields({ canIssue: nonBlank })],
  [VERIFICATION_STATEMENT, annotatedFields({ canVerify: nonBlank })],
  ...Object.entries(V2_CLAIMS),
]);

/** Returns the claims to sign. Those that a type defines are checked; further ones pass as they are. */
export function readClaims(type: string, given: JsonObject): JsonObject {
  if (Buffer.byteLength(canonicalJson(given)) > MAX_CLAIMS_BYTES) {
    throw new FormatError(`claims: exceeds the limit of ${MAX_CLAIMS_BYTES} bytes; use smaller logos`);
  }
  const reserved = (isV2Type(type) ? RESERVED_IN_V2 : RESERVED).find((name) => name in given);
  if (reserved)
    throw new FormatError(`claims: the name ${quote(reserved)} is reserved for the statement itself`);
  if (!isV2Type(type)) checkDisclosable(given);
  // In the public list, a W3C statement's claims sit two levels down.
  parseJson(JSON.stringify([[given]]), 'claims: in a list of statements, it');
  validate(z.object({ claims: CLAIMS_BY_TYPE.get(type) ?? z.unknown() }), { claims: given }, 'the body');
  if (isV2Type(type)) return completeClaims(type, given);
  const isAbsent = ([name, value]: [string, unknown]): boolean =>
    value === null && type === METADATA_STATEMENT && (name === 'logoUri' || name === 'prefLang');
  return Object.fromEntries(Object.entries(given).filter((member) => !isAbsent(member)));
}
