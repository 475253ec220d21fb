import { FORMATS } from '@svc-trust/credentials';
import { randomToken, sha256 } from '@svc-trust/crypto';
import type { Issuer } from '../issuer';
import { claimsOf } from '../metadata/type-claims';
import { type Offer, type Order, placeOf } from '../offers/store';
import { takeEntries } from '../status-lists/take-entries';
import { recordIssuance } from './issuance';
import type { CredentialResponse } from './schemas';
import { denied, uncollectedType } from './uncollected';
import { validityOf } from './validity';
import { batchSizeFor, type WalletCall } from './wallet-call';

/**
 * Signs the credentials and then records them. They leave only if that write wins, so a cancellation either
 * comes first or finds every entry to revoke, and a signer that fails costs the wallet nothing.
 * Returns undefined if the offer changed in the meantime.
 */
export async function issueCredentials(
  issuer: Issuer,
  found: Offer,
  asked: Order,
  call: WalletCall,
): Promise<CredentialResponse | undefined> {
  const { configurationId } = asked;
  const type = uncollectedType(issuer, found, configurationId);
  if (!found.claimsBytes) throw denied('the offer has no claims');
  const order = {
    ...asked,
    holderKeys: asked.holderKeys.slice(0, batchSizeFor(found, asked.holderKeys.length)),
  };
  await call.makeRoom(found, order.holderKeys.length);
  const offer = found.claims
    ? found
    : { ...found, ...(await issuer.offers.findOne({ _id: found._id }, { projection: { claims: 1 } })) };
  if (!offer.claims) return undefined;
  const subject = issuer.cipher.decrypt(offer.claims, placeOf(offer._id, 'claims'));
  const claims = claimsOf(type, subject, offer.typeLinks);
  const signer = issuer.identity.signers.credential.signerFor(offer.signing);
  const entries = await takeEntries(issuer, offer, order);

  const at = new Date();
  const holderKeys = order.holderKeys.slice(0, entries?.indexes.length);
  const shared = {
    format: type.format,
    issuer: signer.did,
    type: type.vct,
    ...claims,
    validity: validityOf(offer, holderKeys.length, at),
  };
  const statuses = entries?.indexes.map((idx) => ({ uri: entries.used.url, idx }));
  const credentials = await Promise.all(
    holderKeys.map(async (jwk, index) => {
      const own = { holder: { jwk, kid: order.holderKids?.[index] }, status: statuses?.[index] };
      return { credential: await FORMATS[type.format].issue({ ...shared, ...own }, signer) };
    }),
  );

  const notificationId = randomToken(16);
  const issuance = {
    at,
    configurationId,
    count: credentials.length,
    notificationIdHash: sha256(notificationId),
    kid: signer.kid,
  };
  call.checkStillWaiting();
  const isRecorded = await recordIssuance(issuer, offer, issuance, entries, call.trace);
  return isRecorded ? { credentials, notification_id: notificationId } : undefined;
}
