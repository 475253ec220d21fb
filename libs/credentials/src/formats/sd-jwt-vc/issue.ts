import { type AnySigner, keyHeader, randomToken, sha256, signJwt } from '@svc-trust/crypto';
import {
  encodeBase64urlJson,
  FormatError,
  isArray,
  isObject,
  type JsonObject,
  quote,
} from '@svc-trust/encoding';
import type { ClaimLocation } from '../../credential/credential';
import { joinSdJwt, MAX_DISCLOSURES } from './parse';

export interface NewSdJwt {
  typ: string;
  profileVersion?: string;
  /** Claims that every verifier sees. */
  plain: JsonObject;
  /** Each of these claims, nested members and array items becomes a disclosure. */
  disclosable: JsonObject;
}

const SALT_BYTES = 16;

export async function issueSdJwt(
  { typ, profileVersion, plain, disclosable }: NewSdJwt,
  by: AnySigner,
): Promise<string> {
  const disclosures: string[] = [];
  const disclose = (...content: unknown[]): string => {
    const encoded = encodeBase64urlJson([randomToken(SALT_BYTES), ...content]);
    disclosures.push(encoded);
    return sha256(encoded);
  };
  const concealObject = (object: JsonObject): JsonObject => {
    const digests = Object.entries(object).map(([name, member]) => disclose(name, conceal(member)));
    // Sorted, so that the digests do not give away the order of the claims.
    return digests.length === 0 ? {} : { _sd: digests.sort() };
  };
  const conceal = (value: unknown): unknown => {
    if (isArray(value)) return value.map((item) => ({ '...': disclose(conceal(item)) }));
    return isObject(value) ? concealObject(value) : value;
  };
  const payload = { ...plain, ...concealObject(disclosable), _sd_alg: 'sha-256' };
  const header = { typ, ...keyHeader(by), profile_version: profileVersion };
  return joinSdJwt(await signJwt(header, payload, by.signer), disclosures);
}

/** Refuses claims that would make an SD-JWT which verifiers refuse or misread. */
export function checkDisclosable(claims: JsonObject): void {
  let count = 0;
  const visit = (value: unknown, location: ClaimLocation): void => {
    const refuse = (reason: string): FormatError =>
      new FormatError(`the claim ${quote(location.join('.'))} ${reason}`);
    // Parsing has rounded it already, and we must not sign another number than the one that was sent.
    if (Number.isInteger(value) && !Number.isSafeInteger(value))
      throw refuse('is too large for a JSON number; send it as a string');
    if (typeof value === 'string' && /\p{Surrogate}/u.test(value))
      throw refuse('has half of a UTF-16 surrogate pair');
    if (typeof value !== 'object' || value === null) return;
    for (const [name, member] of isArray(value) ? value.entries() : Object.entries(value)) {
      if (name === '_sd' || name === '...') {
        throw new FormatError(
          `the claim ${quote([...location, name].join('.'))} has a name that SD-JWT reserves`,
        );
      }
      if (++count > MAX_DISCLOSURES) {
        throw new FormatError(
          `the claims, with members and items, exceed the limit of ${MAX_DISCLOSURES} disclosures`,
        );
      }
      visit(member, [...location, name]);
    }
  };
  visit(claims, []);
}
