// The lists in which mdocs are revoked: a Status List Token as a CWT, and ISO 18013-5's list of identifiers.
import { type CertifiedSigner, COSE_HEADER, readCose, signCose } from '@svc-trust/crypto';
import {
  cborBytes,
  type CborMap,
  cborMap,
  CborTag,
  cborToJson,
  decodeCbor,
  encodeCbor,
  FormatError,
  quote,
} from '@svc-trust/encoding';
import { signedCose } from '../credential/issuer-signature';
import { readTimes } from '../credential/validity';
import { StatusList } from './status-list';
import type { ListClaims, ListToken, StatusListToken } from './status-list-token';

export const STATUS_LIST_CWT_MEDIA_TYPE = 'application/statuslist+cwt';
export const IDENTIFIER_LIST_MEDIA_TYPE = 'application/identifierlist+cwt';

export const CWT_CLAIMS = {
  sub: 2,
  exp: 4,
  nbf: 5,
  iat: 6,
  identifierList: 65530,
  statusList: 65533,
  ttl: 65534,
};

export interface IdentifierListToken extends ListToken {
  /** As `identifierOf` writes them. */
  readonly revoked: ReadonlySet<string>;
}

/** In hex. An identifier that is written as text in one place and as bytes in the other must still be found. */
export function identifierOf(id: unknown): string {
  return (typeof id === 'string' ? Buffer.from(id) : cborBytes(id, 'an identifier')).toString('hex');
}

function readCwt(bytes: Buffer, uri: string, mediaType: string): { token: ListToken; claims: CborMap } {
  const message = readCose(decodeCbor(bytes, 'it'), 'it');
  const typ = cborToJson(message.protectedHeader.get(COSE_HEADER.typ)) ?? undefined;
  if (typ !== mediaType && typ !== mediaType.replace('application/', ''))
    throw new FormatError(`its type is ${quote(typ)}, not "${mediaType}"`);
  const payload = cborBytes(message.payload, 'its payload');
  const claims = cborMap(decodeCbor(payload, 'its payload'), 'its payload');
  const claim = (name: keyof typeof CWT_CLAIMS): unknown =>
    cborToJson(claims.get(CWT_CLAIMS[name])) ?? undefined;
  if (claim('sub') !== uri)
    throw new FormatError(`its sub is ${quote(claim('sub'))}, not its own URL ${quote(uri)}`);
  const { iat, nbf, exp } = readTimes(
    { iat: claim('iat'), nbf: claim('nbf'), exp: claim('exp') },
    'the list',
  );
  if (iat === undefined) throw new FormatError('it has no iat');
  const ttl = claim('ttl');
  const times = { iat, nbf, exp, ttl: typeof ttl === 'number' ? ttl : undefined };
  return {
    token: { ...signedCose(message, payload), ...times, encodedLength: bytes.length, iss: undefined },
    claims,
  };
}

export function readStatusListCwt(bytes: Buffer, uri: string): StatusListToken {
  const { token, claims } = readCwt(bytes, uri, STATUS_LIST_CWT_MEDIA_TYPE);
  return {
    ...token,
    list: (maxBytes) => StatusList.decode(cborToJson(claims.get(CWT_CLAIMS.statusList)), maxBytes),
  };
}

const COSE_SIGN1_TAG = 18;

export async function signStatusListCwt(
  list: StatusList,
  claims: ListClaims,
  { signer, chain }: CertifiedSigner,
): Promise<Buffer> {
  const { bits, lst } = list.encode();
  const payload = new Map<number, unknown>([
    ...(['sub', 'iat', 'exp', 'ttl'] as const)
      .filter((name) => claims[name] !== undefined)
      .map((name) => [CWT_CLAIMS[name], claims[name]] as const),
    [CWT_CLAIMS.statusList, { bits, lst: Buffer.from(lst, 'base64url') }],
  ]);
  const message = await signCose(encodeCbor(payload), signer, { chain, typ: STATUS_LIST_CWT_MEDIA_TYPE });
  return encodeCbor(new CborTag(COSE_SIGN1_TAG, message));
}

export function readIdentifierList(bytes: Buffer, uri: string): IdentifierListToken {
  const { token, claims } = readCwt(bytes, uri, IDENTIFIER_LIST_MEDIA_TYPE);
  const list = cborMap(claims.get(CWT_CLAIMS.identifierList), 'its identifier list');
  const identifiers = cborMap(list.get('identifiers'), 'its identifiers');
  return { ...token, revoked: new Set([...identifiers.keys()].map(identifierOf)) };
}
