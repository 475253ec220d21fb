// Issuers that an https URL names, and whose keys are published there: SD-JWT VC, section 5.
import type { KeyObject } from 'node:crypto';
import { Refusal, type Signed, type TrustedIssuer } from '@svc-trust/credentials';
import { importVerificationJwk } from '@svc-trust/crypto';
import {
  DID_CACHE_MS,
  type Fetch,
  FetchError,
  FreshCache,
  type Instant,
  MIN_REFRESH_INTERVAL_MS,
  textOf,
} from '@svc-trust/did';
import { FormatError, isArray, isObject, type JsonObject, parseJsonObject, quote } from '@svc-trust/encoding';
import type { TrustSource } from './trust-source';

const MAX_DOCUMENT_BYTES = 64 * 1024;
const MAX_KEYS = 50;

interface PublishedKey {
  kid: unknown;
  /** Or why it cannot be used, which must not spoil the others. */
  key: KeyObject | FormatError;
}

const withoutSlash = (url: string): string => url.replace(/\/$/, '');

export function issuerMetadataUrl(issuer: string): string {
  const { origin, pathname } = new URL(issuer);
  return `${origin}/.well-known/jwt-vc-issuer${withoutSlash(pathname)}`;
}

export class HttpsIssuers {
  private readonly keys = new FreshCache<PublishedKey[]>({
    load: (issuer) => this.fetchKeys(issuer),
    minIntervalMs: MIN_REFRESH_INTERVAL_MS,
    maxBytes: 4 * 1024 * 1024,
    bytesOf: ({ length }) => 2048 * length,
  });

  constructor(private readonly fetch: Fetch) {}

  /** These URLs, which have no final slash, may issue any type. */
  listed(urls: readonly string[]): TrustSource {
    return {
      trusts: 'name',
      accept: ({ issuer }): TrustedIssuer => {
        if (!urls.includes(withoutSlash(issuer)))
          throw new Refusal(
            'issuer_not_accepted',
            `its issuer ${quote(issuer)} is not in accepted_issuer_urls`,
          );
        return {
          id: issuer,
          authorities: [],
          checkSignature: (signed, askedAt) => this.check(signed, issuer, askedAt),
        };
      },
    };
  }

  private async check(signed: Signed, issuer: string, askedAt: Instant): Promise<void> {
    const { kid } = signed;
    const named = async (notBefore: Instant): Promise<PublishedKey[]> =>
      (await this.resolve(issuer, notBefore)).filter((key) => kid === undefined || key.kid === kid);
    const hasSigned = ({ key }: PublishedKey): boolean =>
      !(key instanceof FormatError) && signed.isSignedBy(key);
    let keys = await named(askedAt - DID_CACHE_MS);
    if (keys.some(hasSigned)) return;
    // The key may be newer than the cache.
    if (kid === undefined || keys.length === 0) keys = await named(askedAt);
    if (keys.some(hasSigned)) return;
    const key = keys.length === 1 ? keys[0]?.key : undefined;
    const hint = key instanceof FormatError ? `: ${key.message}` : ((key && signed.hint?.(key)) ?? '');
    throw new Refusal(
      'credential_invalid',
      keys.length === 0
        ? `${issuer} publishes no key with the kid ${quote(kid)}`
        : `its signature matches no key of ${issuer}${hint}`,
    );
  }

  private resolve(issuer: string, notBefore: Instant): Promise<PublishedKey[]> {
    return this.keys.get(issuer, notBefore).catch((error: unknown) => {
      if (!(error instanceof FormatError || error instanceof FetchError)) throw error;
      throw new Refusal(
        'public_key_of_issuer_unresolvable',
        `the keys of ${issuer} cannot be read: ${error.message}`,
      );
    });
  }

  private async fetchKeys(issuer: string): Promise<PublishedKey[]> {
    const { issuer: named, jwks, jwks_uri: uri } = await this.fetchJson(issuerMetadataUrl(issuer));
    if (named !== issuer) throw new FormatError(`its metadata is that of ${quote(named)}`);
    if ((jwks === undefined) === (uri === undefined))
      throw new FormatError('its metadata must have either jwks or jwks_uri');
    const set = typeof uri === 'string' ? await this.fetchJson(uri) : jwks;
    if (!isObject(set) || !isArray(set.keys)) throw new FormatError('its key set has no keys');
    if (set.keys.length > MAX_KEYS)
      throw new FormatError(`its key set exceeds the limit of ${MAX_KEYS} keys`);
    return set.keys
      .filter(isObject)
      .filter(({ use }) => use !== 'enc')
      .map(readKey);
  }

  private async fetchJson(url: string): Promise<JsonObject> {
    const answer = await this.fetch(url, {
      headers: { accept: 'application/json' },
      maxBytes: MAX_DOCUMENT_BYTES,
    });
    return parseJsonObject(textOf(answer, url), `the answer of ${url}`);
  }
}

function readKey(jwk: JsonObject): PublishedKey {
  try {
    return { kid: jwk.kid, key: importVerificationJwk(jwk, `the key ${quote(jwk.kid)}`) };
  } catch (error) {
    if (error instanceof FormatError) return { kid: jwk.kid, key: error };
    throw error;
  }
}
