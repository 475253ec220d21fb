// Attestation-based client authentication (OpenID4VCI, appendix E).
import { importPublicJwk, parseJwt, thumbprintOf } from '@svc-trust/crypto';
import { FormatError, isObject, quote } from '@svc-trust/encoding';
import { ApiError, type Exchange } from '@svc-trust/http';
import * as z from 'zod';
import { WalletCall } from '../credentials/wallet-call';
import { checkAudience, checkPossession, MAX_PROOF_AGE_SEC } from '../grants/possession';
import type { Issuer } from '../issuer';
import type { Attesters } from './attesters';

export const ATTESTATION_HEADERS = {
  'OAuth-Client-Attestation': z.string(),
  'OAuth-Client-Attestation-PoP': z.string(),
};

/** The wallet that calls. Without an attestation, its id is only what it says. */
export interface Client {
  id: string | undefined;
  /** The thumbprint of the key that its attestation names. All instances of a wallet share the id, but not this. */
  attestedKey?: string;
}

const invalidClient = (detail: string): ApiError => new ApiError(401, 'invalid_client', detail);

export async function authenticateClient(
  issuer: Issuer,
  exchange: Exchange,
  clientId: string | undefined,
): Promise<Client> {
  const { req } = exchange;
  const [attestation, proof] = Object.keys(ATTESTATION_HEADERS).map((name) => req.get(name));
  const { wallets: attesters } = issuer.attesters;
  const isAttested = attestation !== undefined || proof !== undefined;
  if (!attesters || !(isAttested || issuer.identity.profile.needsWalletAttestation)) return { id: clientId };
  if (!attestation || !proof)
    throw invalidClient(
      'the wallet must send the headers OAuth-Client-Attestation and OAuth-Client-Attestation-PoP',
    );
  try {
    const client = await verify(issuer, attesters, attestation, proof, new WalletCall(exchange));
    if (clientId === undefined || clientId === client.id) return client;
    throw new FormatError(`client_id: ${quote(clientId)} is not the attestation's sub, ${quote(client.id)}`);
  } catch (error) {
    throw error instanceof FormatError ? invalidClient(error.message) : error;
  }
}

async function verify(
  { settings, identity, nonces }: Issuer,
  attesters: Attesters,
  attestationToken: string,
  proofToken: string,
  call: WalletCall,
): Promise<Client> {
  const [what, whatProof] = ['the wallet attestation', "the wallet attestation's proof (PoP)"];
  const [attestation, proof] = [parseJwt(attestationToken, what), parseJwt(proofToken, whatProof)];
  const { sub, exp, cnf } = attestation.payload;
  if (typeof sub !== 'string' || sub === '') throw new FormatError(`${what} has no sub`);
  if (exp === undefined) throw new FormatError(`${what} has no exp`);
  const key = importPublicJwk(isObject(cnf) ? cnf.jwk : undefined, `the cnf.jwk of ${what}`);
  checkPossession(proof, key, {
    what: whatProof,
    typ: 'oauth-client-attestation-pop+jwt',
    algorithms: identity.profile.clientAlgorithms,
    clockSkewSec: settings.CLOCK_SKEW_SEC,
    keyName: 'the key that the attestation names',
  });
  checkAudience(proof, identity.url, whatProof);
  const { jti, iss = sub } = proof.payload;
  if (iss !== sub) throw new FormatError(`${whatProof} has iss ${quote(iss)}, not the attestation's sub`);
  if (typeof jti !== 'string' || jti === '') throw new FormatError(`${whatProof} has no jti`);
  await call.dependingOn("a wallet attester's host", () =>
    attesters.check(attestation, 'oauth-client-attestation+jwt', what),
  );
  const attestedKey = thumbprintOf(key);
  if (!(await nonces.isFirstUse(`${attestedKey} ${jti}`, MAX_PROOF_AGE_SEC + settings.CLOCK_SKEW_SEC + 1)))
    throw new FormatError(`${whatProof} has been used before; make a new one for each request`);
  return { id: sub, attestedKey };
}
