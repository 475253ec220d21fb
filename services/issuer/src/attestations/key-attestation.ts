// OpenID4VCI, appendix D.
import { exportPublicJwk, importPublicJwk, parseJwt, type PublicJwk } from '@svc-trust/crypto';
import { FormatError, isArray, quote } from '@svc-trust/encoding';
import { unavailable } from '@svc-trust/http';
import type { WalletCall } from '../credentials/wallet-call';
import { checkAlgorithm } from '../grants/possession';
import type { Issuer } from '../issuer';
import type { ProofType } from '../metadata/proof-types';

export interface KeyAttestation {
  keys: PublicJwk[];
  nonce: unknown;
  hasEnd: boolean;
}

export const attests = ({ keys }: KeyAttestation, key: PublicJwk): boolean =>
  keys.some(({ x, y }) => x === key.x && y === key.y);

export async function verifyKeyAttestation(
  { attesters, identity: { metadata } }: Issuer,
  token: unknown,
  { what, proofType: { algorithms, keyDemands = {} } }: { what: string; proofType: ProofType },
  call: WalletCall,
): Promise<KeyAttestation> {
  if (typeof token !== 'string')
    throw new FormatError(`${what} is missing; this credential needs attested keys`);
  const jwt = parseJwt(token, what);
  const { attested_keys: keys, nonce, iat, exp } = jwt.payload;
  checkAlgorithm(jwt, algorithms, what);
  if (iat === undefined) throw new FormatError(`${what} has no iat`);
  if (!isArray(keys) || keys.length === 0) throw new FormatError(`${what} has no attested_keys`);
  if (keys.length > metadata.batchSize)
    throw new FormatError(`${what} exceeds the limit (batch_size) of ${metadata.batchSize} attested_keys`);
  for (const [property, accepted = []] of Object.entries<string[] | undefined>(keyDemands)) {
    const levels = jwt.payload[property];
    if (!isArray(levels) || !accepted.some((level) => levels.includes(level)))
      throw new FormatError(`${what} has ${property} ${quote(levels)}, and needs one of ${quote(accepted)}`);
  }
  const { keys: keyAttesters } = attesters;
  if (!keyAttesters) throw unavailable('KEY_ATTESTERS_FILE is not set');
  await call.dependingOn("a key attester's host", () => keyAttesters.check(jwt, 'key-attestation+jwt', what));
  return {
    keys: keys.map((jwk, index) =>
      exportPublicJwk(importPublicJwk(jwk, `attested_keys[${index}] of ${what}`)),
    ),
    nonce,
    hasEnd: exp !== undefined,
  };
}
