import { sha256 } from '@svc-trust/crypto';
import type { WalletCall } from '../credentials/wallet-call';
import type { Issuer } from '../issuer';
import { isRevokedInList } from '../offers/entry-change';
import { findOffer } from '../offers/phases';
import { invalidGrant } from '../wallet-errors';
import { newTokens, type Tokens, type Wallet } from './grant';

/** Replaces both of a wallet's tokens. A refusal uses nothing up. */
export async function refresh(
  issuer: Issuer,
  refreshToken: string,
  wallet: Wallet,
  call: WalletCall,
): Promise<Tokens> {
  const hash = sha256(refreshToken);
  const { allowsRetries } = issuer.identity.profile;
  for (;;) {
    const offer =
      (await findOffer(issuer, 'renewal.tokenHash', hash, call.trace)) ??
      (allowsRetries ? await findOffer(issuer, 'renewal.previousHash', hash, call.trace) : undefined);
    const { renewal: held } = offer ?? {};
    if (!offer || !held || held.expiresAt <= new Date() || offer.phase === 'EXPIRED')
      throw invalidGrant('refresh_token: it is unknown, used or expired, or its credential is revoked');
    if (
      held.attestedKey
        ? held.attestedKey !== wallet.attestedKey
        : held.dpopThumbprint !== wallet.dpopThumbprint
    )
      throw invalidGrant(
        `refresh_token: it is bound to the key of ${held.attestedKey ? "the wallet's attestation" : 'its DPoP proofs'}, and this request has not proven that key`,
      );
    if (offer.phase === 'SUSPENDED') throw invalidGrant('refresh_token: its credential is suspended');
    if (await isRevokedInList(issuer, offer)) throw invalidGrant('refresh_token: its credential is revoked');

    const [tokens, { access, renewal }] = newTokens(issuer, offer, wallet);
    if (!renewal) throw invalidGrant("refresh_token: its credential's type is no longer renewable");
    call.checkStillWaiting();
    const { matchedCount } = await issuer.offers.updateOne(
      { _id: offer._id, phase: offer.phase, 'renewal.tokenHash': held.tokenHash },
      { $set: { access, renewal: { ...renewal, previousHash: allowsRetries ? hash : undefined } } },
    );
    if (matchedCount === 1) return tokens;
  }
}
