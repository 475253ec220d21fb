import { hash } from 'node:crypto';
import { type Jwt, parseJwt } from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';

export const MAX_DISCLOSURES = 1000;

const HASHES = new Map([
  ['sha-256', 'sha256'],
  ['sha-384', 'sha384'],
  ['sha-512', 'sha512'],
]);

/** An SD-JWT (RFC 9901) taken apart. Nothing is verified yet. */
export interface SdJwt {
  readonly jwt: Jwt;
  readonly issuerToken: string;
  readonly disclosures: readonly string[];
  readonly keyBindingToken: string | undefined;
  /** Everything up to the last tilde: what `sd_hash` covers. */
  readonly boundText: string;
  digest(text: string): string;
}

export function parseSdJwt(token: string): SdJwt {
  const [issuerToken = '', ...disclosures] = token.split('~', MAX_DISCLOSURES + 3);
  const last = disclosures.pop();
  if (last === undefined) throw new FormatError('it is not an SD-JWT: it has no "~"');
  if (disclosures.length > MAX_DISCLOSURES) {
    throw new FormatError(`it exceeds the limit of ${MAX_DISCLOSURES} disclosures`);
  }
  if (last !== '' && !last.includes('.')) {
    throw new FormatError('an SD-JWT must end in "~" or in a key binding JWT');
  }
  const jwt = parseJwt(issuerToken, 'the issuer-signed JWT');
  const { _sd_alg: algorithm = 'sha-256' } = jwt.payload;
  // Issuers in the field write "SHA-256".
  const hashName = typeof algorithm === 'string' ? HASHES.get(algorithm.toLowerCase()) : undefined;
  if (!hashName)
    throw new FormatError(`_sd_alg ${quote(algorithm)} is not one of ${[...HASHES.keys()].join(', ')}`);
  return {
    jwt,
    issuerToken,
    disclosures,
    keyBindingToken: last === '' ? undefined : last,
    boundText: token.slice(0, token.length - last.length),
    digest: (text) => hash(hashName, text, 'base64url'),
  };
}

export function joinSdJwt(issuerToken: string, disclosures: readonly string[]): string {
  return `${[issuerToken, ...disclosures].join('~')}~`;
}
