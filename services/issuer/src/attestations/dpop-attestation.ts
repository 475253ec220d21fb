import { exportPublicJwk, importPublicJwk, parseJwt } from '@svc-trust/crypto';
import { FormatError } from '@svc-trust/encoding';
import { typeOf } from '../credentials/uncollected';
import type { WalletCall } from '../credentials/wallet-call';
import type { Issuer } from '../issuer';
import type { Offer } from '../offers/store';
import { failAs } from '../wallet-errors';
import { attests, verifyKeyAttestation } from './key-attestation';

/**
 * In the Swiss profile, the first DPoP proof for a type with attested keys may attest its own key. That must then
 * hold. `proof` has been verified.
 */
export async function checkDpopAttestation(
  issuer: Issuer,
  offer: Offer,
  proof: string | undefined,
  call: WalletCall,
): Promise<void> {
  if (!issuer.identity.profile.attestsKeysAhead || proof === undefined) return;
  const { jwk, key_attestation: token } = parseJwt(proof, 'the DPoP proof').header;
  const what = 'the key_attestation of the DPoP proof';
  for (const id of token === undefined ? [] : offer.configurationIds) {
    const proofType = typeOf(issuer, offer, id)?.proofTypes.jwt;
    if (!proofType?.keyDemands) continue;
    await failAs('invalid_dpop_proof', async () => {
      const attestation = await verifyKeyAttestation(issuer, token, { what, proofType }, call);
      if (!attests(attestation, exportPublicJwk(importPublicJwk(jwk, 'its jwk'))))
        throw new FormatError(`${what} does not attest the key that signed the proof`);
    });
  }
}
