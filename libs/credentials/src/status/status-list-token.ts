import { type AnySigner, hasType, keyHeader, parseJwt, signJwt } from '@svc-trust/crypto';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';
import { type Signed, signedJwt } from '../credential/issuer-signature';
import { readTimes } from '../credential/validity';
import { StatusList } from './status-list';

export const STATUS_LIST_MEDIA_TYPE = 'application/statuslist+jwt';
export const MAX_STATUS_LIST_TOKEN_BYTES = 204_800;
const TYP = 'statuslist+jwt';

/** A well-formed list whose signature is not checked yet. */
export interface ListToken extends Signed {
  readonly encodedLength: number;
  readonly iss: unknown;
  readonly iat: number;
  readonly nbf: number | undefined;
  readonly exp: number | undefined;
  readonly ttl: number | undefined;
}

export interface StatusListToken extends ListToken {
  readonly profileVersion?: unknown;
  /** Inflates, so call it after the signature has been checked. */
  list(maxBytes?: number): StatusList;
}

/** Reads the token that is, or is to be, published at `uri`. */
export function readStatusListToken(token: string, uri: string): StatusListToken {
  const jwt = parseJwt(token.trim(), 'the status list token');
  const { header, payload } = jwt;
  if (!hasType(jwt, TYP)) throw new FormatError(`its typ is ${quote(header.typ)}, not "${TYP}"`);
  if (payload.sub !== uri)
    throw new FormatError(`its sub is ${quote(payload.sub)}, not its own URL ${quote(uri)}`);
  const { iat, nbf, exp } = readTimes(payload, 'the status list token');
  if (iat === undefined) throw new FormatError('it has no iat');
  return {
    ...signedJwt(jwt),
    encodedLength: token.length,
    profileVersion: header.profile_version,
    iss: payload.iss,
    iat,
    nbf,
    exp,
    ttl: typeof payload.ttl === 'number' ? payload.ttl : undefined,
    list: (maxBytes) => StatusList.decode(payload.status_list, maxBytes),
  };
}

export interface ListClaims {
  sub: string;
  iat: number;
  exp?: number;
  ttl?: number;
}

export function signStatusListToken(
  list: StatusList,
  claims: ListClaims,
  by: AnySigner,
  profileVersion?: string,
): Promise<string> {
  const payload = { iss: 'did' in by ? by.did : undefined, ...claims, status_list: list.encode() };
  return signJwt({ typ: TYP, ...keyHeader(by), profile_version: profileVersion }, payload, by.signer);
}

export interface StatusEntry {
  uri: string;
  idx: number;
}

/** How a credential or a trust statement points into a list. */
export function statusReference({ idx, uri }: StatusEntry): JsonObject {
  return { type: 'TOKEN_STATUS_LIST', idx, uri };
}
