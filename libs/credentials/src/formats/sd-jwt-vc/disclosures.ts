import {
  decodeBase64urlJson,
  FormatError,
  isArray,
  isObject,
  isStringArray,
  type JsonObject,
  MAX_JSON_NESTING,
  quote,
  setMember,
} from '@svc-trust/encoding';
import { type ClaimLocation, type Credential, UNDISCLOSED } from '../../credential/credential';
import type { SdJwt } from './parse';

export interface DisclosedClaims extends Pick<Credential, 'indexedClaims'> {
  /** The processed payload of RFC 9901 section 7.1. */
  readonly claims: JsonObject;
  readonly disclosures: readonly { encoded: string; location: ClaimLocation }[];
}

interface Disclosure {
  encoded: string;
  number: number;
  items: unknown[];
}

/** RFC 9901 section 7.1, steps 3 to 5. */
export function applyDisclosures(sdJwt: SdJwt): DisclosedClaims {
  const walk = new DisclosureWalk(readDisclosures(sdJwt));
  const indexedClaims = walk.object(sdJwt.jwt.payload, []);
  delete indexedClaims._sd_alg;
  const [unused] = walk.unused.values();
  if (unused)
    throw new FormatError(
      `${describe(unused)} is not referenced by the credential${whyUnused(sdJwt, unused, walk.seenDigests)}`,
    );
  const claims = walk.hasGaps ? (withoutGaps(indexedClaims) as JsonObject) : indexedClaims;
  return { claims, indexedClaims, disclosures: walk.used };
}

function readDisclosures(sdJwt: SdJwt): Map<string, Disclosure> {
  const byDigest = new Map<string, Disclosure>();
  for (const [index, encoded] of sdJwt.disclosures.entries()) {
    const what = `disclosure ${index + 1}`;
    if (encoded === '') throw new FormatError(`${what} is empty: there are two "~" in a row`);
    const items = decodeBase64urlJson(encoded, what);
    if (!isArray(items) || typeof items[0] !== 'string')
      throw new FormatError(`${what} is not a salted array`);
    const disclosure = { encoded, number: index + 1, items };
    const digest = sdJwt.digest(encoded);
    if (byDigest.has(digest)) throw new FormatError(`${describe(disclosure)} is sent twice`);
    byDigest.set(digest, disclosure);
  }
  return byDigest;
}

function describe({ number, items }: Disclosure): string {
  return items.length === 3 ? `disclosure ${number} (${quote(items[1])})` : `disclosure ${number}`;
}

/** Looks for the digests that issuers write by mistake. */
function whyUnused(sdJwt: SdJwt, { encoded }: Disclosure, digests: ReadonlySet<string>): string {
  const digest = Buffer.from(sdJwt.digest(encoded), 'base64url');
  const padded = (text: string): string => text.padEnd(Math.ceil(text.length / 4) * 4, '=');
  const mistakes = {
    'is in hex, not base64url': digest.toString('hex'),
    'has "=" padding': padded(digest.toString('base64url')),
    'is in plain base64, not base64url': digest.toString('base64'),
    'is of the disclosure with "=" padding': sdJwt.digest(padded(encoded)),
    'is of the decoded JSON, not of its base64url text': sdJwt.digest(
      Buffer.from(encoded, 'base64url').toString(),
    ),
  };
  const [mistake] = Object.entries(mistakes).find(([, written]) => digests.has(written)) ?? [];
  return mistake
    ? `: the issuer's digest ${mistake}`
    : '; it was changed, is of another credential, or lacks the disclosure of the object or array around it';
}

class DisclosureWalk {
  readonly used: { encoded: string; location: ClaimLocation }[] = [];
  hasGaps = false;
  readonly seenDigests = new Set<string>();

  constructor(readonly unused: Map<string, Disclosure>) {}

  object(source: JsonObject, location: ClaimLocation): JsonObject {
    const result: JsonObject = {};
    for (const [name, value] of Object.entries(source)) {
      if (name === '...')
        throw new FormatError(`"..." may only stand alone in an array item, at ${quote(location)}`);
      if (name !== '_sd') setMember(result, name, this.member(value, location, name));
    }
    const { _sd: digests = [] } = source;
    if (!isStringArray(digests))
      throw new FormatError(`_sd at ${quote(location)} is not an array of strings`);
    for (const digest of digests) {
      const disclosure = this.take(digest);
      if (!disclosure) continue;
      const [, name, value] = disclosure.items;
      if (disclosure.items.length !== 3 || typeof name !== 'string') {
        throw new FormatError(
          `${describe(disclosure)} must be [salt, name, value]: it discloses an object's member`,
        );
      }
      if (name === '_sd' || name === '...' || (name === '_sd_alg' && location.length === 0)) {
        throw new FormatError(`${describe(disclosure)} has a reserved name`);
      }
      if (Object.hasOwn(result, name))
        throw new FormatError(`${describe(disclosure)} repeats a claim that exists`);
      this.used.push({ encoded: disclosure.encoded, location: [...location, name] });
      setMember(result, name, this.member(value, location, name));
    }
    return result;
  }

  private item(item: unknown, location: ClaimLocation, index: number): unknown {
    if (!isObject(item) || typeof item['...'] !== 'string' || Object.keys(item).length !== 1) {
      return this.member(item, location, index);
    }
    const disclosure = this.take(item['...']);
    if (!disclosure) {
      this.hasGaps = true;
      return UNDISCLOSED;
    }
    if (disclosure.items.length !== 2) {
      throw new FormatError(`${describe(disclosure)} must be [salt, value]: it discloses an array item`);
    }
    this.used.push({ encoded: disclosure.encoded, location: [...location, index] });
    return this.member(disclosure.items[1], location, index);
  }

  private member(value: unknown, parent: ClaimLocation, key: string | number): unknown {
    if (typeof value !== 'object' || value === null) return value;
    const location = [...parent, key];
    // Each disclosure is within the limit by itself, but they can be chained.
    if (location.length >= MAX_JSON_NESTING) {
      throw new FormatError(
        `the disclosed claims exceed the JSON nesting limit of ${MAX_JSON_NESTING} levels`,
      );
    }
    return isArray(value)
      ? value.map((item, index) => this.item(item, location, index))
      : this.object(value as JsonObject, location);
  }

  private take(digest: string): Disclosure | undefined {
    if (this.seenDigests.has(digest)) throw new FormatError(`the digest ${quote(digest)} appears twice`);
    this.seenDigests.add(digest);
    const disclosure = this.unused.get(digest);
    this.unused.delete(digest);
    return disclosure;
  }
}

function withoutGaps(value: unknown): unknown {
  if (isArray(value)) return value.filter((item) => item !== UNDISCLOSED).map(withoutGaps);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, withoutGaps(member)]));
}
