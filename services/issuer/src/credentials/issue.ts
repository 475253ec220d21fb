import { FORMATS } from '@svc-trust/credentials';
import { randomToken, sha256 } from '@svc-trust/crypto';
import type { Trace } from '@svc-trust/http';
import type { Issuer } from '../issuer';
import { claimsOf } from '../metadata/type-claims';
import { type Offer, type Order, placeOf } from '../offers/store';
import { takeEntries } from '../status-lists/take-entries';
import { recordIssuance } from './issuance';
import type { CredentialResponse } from './schemas';
import { denied, uncollectedType } from './uncollected';
import { validityOf } from './validity';

/**
 * Signs the credentials and then records them. They leave only if that write wins, so a cancellation either
 * comes first or finds every entry to revoke, and a signer that fails costs the wallet nothing.
 * Returns undefined if the offer changed in the meantime.
 */
export async function issueCredentials(
  issuer: Issuer,
  offer: Offer,
  order: Order,
  trace: Trace,
): Promise<CredentialResponse | undefined> {
  const { configurationId } = order;
  const type = uncollectedType(issuer, offer, configurationId);
  if (!offer.claims) throw denied('the offer has no claims');
  const subject = issuer.cipher.decrypt(offer.claims, placeOf(offer._id, 'claims'));
  const claims = claimsOf(type, subject, offer.typeLinks);
  const signer = issuer.identity.signers.credential.signerFor(offer.signing);
  const entries = await takeEntries(issuer, offer, order);

  const at = new Date();
  const holderKeys = order.holderKeys.slice(0, entries?.indexes.length);
  const shared = {
    format: type.format,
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
  };
  const isRecorded = await recordIssuance(issuer, offer, issuance, entries, trace);
  return isRecorded ? { credentials, notification_id: notificationId } : undefined;
}
