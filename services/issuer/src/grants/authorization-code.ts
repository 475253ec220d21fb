import { sha256 } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { emptyOutbox } from '@svc-trust/events';
import type { ApiError, Trace } from '@svc-trust/http';
import { NEVER, X509 } from '@svc-trust/status-lists';
import { insertedUnlessPresent } from '@svc-trust/stores';
import { type Authorization, personPlace } from '../authorization/store';
import type { WalletCall } from '../credentials/wallet-call';
import type { Issuer } from '../issuer';
import { findOffer, isOpen, moveOffer, RENEWAL } from '../offers/phases';
import { type Offer, placeOf } from '../offers/store';
import { versionsOf } from '../types/offered-types';
import { invalidGrant } from '../wallet-errors';
import { ACCESS_TOKEN_TTL_MS, createGrant, type Tokens, type Wallet } from './grant';

export interface Redemption {
  code: string;
  codeVerifier: string | undefined;
  redirectUri: string | undefined;
}

const codeIsGone = (): ApiError =>
  invalidGrant('code: it is unknown, used or expired, or its offer has ended');

/** The code is used up by the one write that gives the offer to the wallet. A refusal leaves it as it is. */
export async function redeemCode(
  issuer: Issuer,
  given: Redemption,
  wallet: Wallet,
  call: WalletCall,
): Promise<Tokens> {
  const { authorizations, cipher } = issuer;
  const redeemed = { codeHash: sha256(given.code), codeChallenge: sha256(given.codeVerifier ?? '') };
  const found = await authorizations.findOne({ codeHash: redeemed.codeHash, expiresAt: { $gt: new Date() } });
  if (found?.person) {
    checkRedemption(found, given, wallet);
    const offer = await offerOf(issuer, found, call.trace);
    const person = cipher.decrypt(found.person, personPlace(found._id));
    call.checkStillWaiting();
    const tokens =
      offer?.phase === 'OFFERED' &&
      (await createGrant(issuer, offer, wallet, call.trace, {
        redeemed,
        holder: cipher.encrypt({ iss: person.iss, sub: person.sub }, placeOf(offer._id, 'holder')),
        person: offer.isWalletInitiated && cipher.encrypt(person, placeOf(offer._id, 'person')),
      }));
    if (tokens) {
      // The tokens must not be lost over this. If it fails, the record ends by itself.
      authorizations.deleteOne({ _id: found._id }).catch(() => undefined);
      return { ...tokens, detailsFor: found.request.hasDetails ? offer.configurationIds : undefined };
    }
  }
  throw (await endFirstUse(issuer, redeemed, call.trace))
    ? invalidGrant('code: it has been used before, so the tokens that it gave have ended too')
    : codeIsGone();
}

function checkRedemption(
  { request }: Authorization,
  { codeVerifier, redirectUri }: Redemption,
  wallet: Wallet,
): void {
  if (
    (wallet.id ?? request.clientId) !== request.clientId ||
    wallet.attestedKey !== (request.attestedKey ?? wallet.attestedKey)
  )
    throw invalidGrant('code: it was given to another wallet');
  if (!codeVerifier) throw invalidGrant('code_verifier: is required');
  if (sha256(codeVerifier) !== request.codeChallenge)
    throw invalidGrant('code_verifier: it does not match the code_challenge');
  // OAuth 2.1 has dropped the parameter, because PKCE does its work.
  if ((redirectUri ?? request.redirectUri) !== request.redirectUri)
    throw invalidGrant(`redirect_uri: ${quote(redirectUri)} is not that of the authorization request`);
  if (request.dpopThumbprint && request.dpopThumbprint !== wallet.dpopThumbprint)
    throw invalidGrant('code: it is bound to a DPoP key, and this request has not proven that key');
}

/** A wallet that started by itself gets an offer without claims, under an id that the authorization has fixed. */
async function offerOf(issuer: Issuer, { request }: Authorization, trace: Trace): Promise<Offer | undefined> {
  const { managementId: _id, configurationIds, isWalletInitiated } = request;
  if (isWalletInitiated) {
    const { metadata, signers } = issuer.identity;
    const types = new Map([...metadata.listed].filter(([id]) => configurationIds.includes(id)));
    const needsDid = [...types.values()].some(({ signer }) => signer === 'did');
    const createdAt = new Date();
    await insertedUnlessPresent(
      issuer.offers.insertOne({
        _id,
        formatVersion: 1,
        phase: 'OFFERED',
        configurationIds,
        typeVersions: versionsOf(types),
        deferred: false,
        isWalletInitiated,
        signing: { did: (needsDid ? signers.did?.credential.configured.did : undefined) ?? X509 },
        createdAt,
        expiresAt: new Date(createdAt.getTime() + ACCESS_TOKEN_TTL_MS),
        endsAt: NEVER,
        ...emptyOutbox(),
      }),
    );
  }
  return findOffer(issuer, '_id', _id, trace);
}

/**
 * One of two users of a code is a thief, and we cannot tell which (RFC 6749, section 4.1.2). It takes the verifier too, or
 * whoever saw the code in a browser could end the wallet's tokens.
 */
async function endFirstUse(
  issuer: Issuer,
  { codeHash, codeChallenge }: NonNullable<Offer['redeemed']>,
  trace: Trace,
): Promise<boolean> {
  const offer = await findOffer(issuer, 'redeemed.codeHash', codeHash, trace);
  if (offer?.redeemed?.codeChallenge !== codeChallenge) return false;
  await issuer.offers.updateOne({ _id: offer._id }, { $unset: { access: true, ...RENEWAL } });
  if (isOpen(offer.phase)) await moveOffer(issuer, offer, 'CANCELLED', trace);
  issuer.log.warn('an authorization code was used twice', { managementId: offer._id, ...trace });
  return true;
}
