// Reading and writing a statement of Trust Protocol 2.0: a plain JWT whose signer is the DID of its kid.
import { readTimes, type Signed, signedJwt, type StatusEntry } from '@svc-trust/credentials';
import { type DidSigner, epochSeconds, hasType, parseJwt, signJwt } from '@svc-trust/crypto';
import { didOfKid } from '@svc-trust/did';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';
import { type ClaimsOf, READ_CLAIMS, SWISS_PROFILE_VERSIONS, V2_TYPES, type V2Type } from './statement-types';

/** A well-formed statement. Its signer, subject, times and status are not checked yet. */
export interface V2Statement<Type extends V2Type = V2Type> extends Signed {
  readonly token: string;
  readonly type: Type;
  readonly signer: string;
  readonly subject: unknown;
  readonly claims: ClaimsOf<Type>;
  readonly times: { iat: number; nbf?: number; exp: number };
  readonly status: unknown;
}

const typOf = (type: V2Type): string => `swiyu-${type}+jwt`;

/** Undefined for a token that does not even claim to be a statement. */
export function v2TypeOf(token: unknown): V2Type | undefined {
  try {
    const jwt = parseJwt(String(token), 'it');
    return V2_TYPES.find((type) => hasType(jwt, typOf(type)));
  } catch {
    return undefined;
  }
}

export function readV2Statement<Type extends V2Type>(token: string, type: Type): V2Statement<Type> {
  const jwt = parseJwt(token, 'it');
  const { header, payload } = jwt;
  if (!hasType(jwt, typOf(type)))
    throw new FormatError(`its typ is ${quote(header.typ)}, not "${typOf(type)}"`);
  if (header.alg !== 'ES256') throw new FormatError(`its alg is ${quote(header.alg)}, not ES256`);
  // A new major version may give the claims another meaning.
  if (
    typeof header.profile_version !== 'string' ||
    !header.profile_version.startsWith('swiss-profile-trust:1.')
  )
    throw new FormatError(
      `its profile_version is ${quote(header.profile_version)}, not "${SWISS_PROFILE_VERSIONS.trust}"`,
    );
  const signer = didOfKid(header.kid);
  if (!signer) throw new FormatError(`its kid ${quote(header.kid)} does not start with a DID`);
  const { iat, nbf, exp } = readTimes(payload, 'it');
  if (iat === undefined || exp === undefined) throw new FormatError('it needs both iat and exp');
  const { data, error } = READ_CLAIMS[type].safeParse(payload);
  if (error)
    throw new FormatError(`its claim ${String(error.issues[0]?.path.join('.'))} is missing or wrong`);
  return {
    ...signedJwt(jwt),
    token,
    type,
    signer,
    subject: payload.sub,
    claims: data as ClaimsOf<Type>,
    times: { iat, nbf, exp },
    status: payload.status,
  };
}

export interface NewV2Statement {
  id: string;
  type: V2Type;
  subject: string | undefined;
  claims: JsonObject;
  issuedAt: Date;
  validFrom: Date | undefined;
  validUntil: Date;
  status: StatusEntry | undefined;
}

export function signV2Statement(statement: NewV2Statement, { kid, signer }: DidSigner): Promise<string> {
  const { id, type, subject, claims, issuedAt, validFrom, validUntil, status } = statement;
  const payload = {
    ...claims,
    jti: id,
    sub: subject,
    iat: epochSeconds(issuedAt),
    nbf: validFrom && epochSeconds(validFrom),
    exp: epochSeconds(validUntil),
    status: status && { status_list: status },
  };
  return signJwt({ typ: typOf(type), kid, profile_version: SWISS_PROFILE_VERSIONS.trust }, payload, signer);
}

/** Texts by language, as a statement has them: `name` for the default, and `name#de` for each other. */
export function localized(name: string, texts: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(texts).map(([tag, text]) => [tag === 'default' ? name : `${name}#${tag}`, text]),
  );
}
