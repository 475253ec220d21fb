import { issueSdJwt, statusReference } from '@svc-trust/credentials';
import { epochSeconds, type JsonObject, quote, randomToken, sha256 } from '@svc-trust/crypto';
import { ApiError, type Trace } from '@svc-trust/runtime';
import type { ListEntries } from '@svc-trust/status-lists';
import type { Issuer } from '../issuer';
import type { CredentialConfiguration } from '../metadata/metadata-file';
import { moveOffer } from '../offers/phases';
import { type Offer, type Order, placeOf } from '../offers/store';

const DAY_SEC = 86_400;

export const denied = (detail: string): ApiError => new ApiError(400, 'credential_request_denied', detail);

export function offeredConfiguration(
  { metadata }: Issuer,
  offer: Offer,
  id: string,
): CredentialConfiguration {
  const configuration = offer.configurationIds.includes(id) ? metadata.configurations.get(id) : undefined;
  if (configuration) return configuration;
  const detail = `credential_configuration_id: ${quote(id)} is not offered; the offer has ${quote(offer.configurationIds)}`;
  throw new ApiError(400, 'unknown_credential_configuration', detail);
}

/**
 * Signs the credentials and then records them. They leave only if that write wins, so a cancellation either
 * comes first or finds every entry to revoke, and a signer that fails costs the wallet nothing.
 * Returns the credential response, or undefined if the offer changed in the meantime.
 */
export async function issueCredentials(
  issuer: Issuer,
  offer: Offer,
  order: Order,
  trace: Trace,
): Promise<JsonObject | undefined> {
  const { configurationId } = order;
  const { format, vct } = offeredConfiguration(issuer, offer, configurationId);
  if (!offer.claims) throw denied('the offer has no claims');
  const disclosable = issuer.sealer.open(offer.claims, placeOf(offer._id, 'claims'));
  const signer = issuer.signers.credential.signerFor(offer.signing);
  const entries = await entriesFor(issuer, offer, order.holderKeys.length);

  const at = new Date();
  const shared = {
    iss: signer.did,
    vct,
    // An exact time would let verifiers recognise the holder.
    iat: Math.floor(epochSeconds(at) / DAY_SEC) * DAY_SEC,
    nbf: offer.validFrom && epochSeconds(offer.validFrom),
    exp: offer.validUntil && epochSeconds(offer.validUntil),
  };
  const statuses = entries?.indexes.map((idx) => ({
    status_list: statusReference({ uri: entries.url, idx }),
  }));
  const credentials = await Promise.all(
    order.holderKeys.slice(0, statuses?.length).map(async (jwk, index) => {
      const plain = { ...shared, cnf: { jwk }, status: statuses?.[index] };
      return { credential: await issueSdJwt({ typ: format, plain, disclosable }, signer) };
    }),
  );

  const notificationId = randomToken(16);
  const issued = {
    at,
    configurationId,
    count: credentials.length,
    notificationIdHash: sha256(notificationId),
  };
  const moved = await moveOffer(issuer, offer, 'ISSUED', trace, { issued, statusEntries: entries });
  return moved && { credentials, notification_id: notificationId };
}

/** The offer reserved one entry. A batch takes the rest now, and is smaller if the list runs out. */
async function entriesFor(
  { offers, statusLists }: Issuer,
  offer: Offer,
  count: number,
): Promise<ListEntries | undefined> {
  const { _id, phase, statusEntries: reserved } = offer;
  if (!reserved) return undefined;
  const [first, ...others] = reserved.indexes;
  const firstBatch = { _id, phase, batchTaken: { $exists: false } };
  if (
    count === 1 ||
    (await offers.updateOne(firstBatch, { $set: { batchTaken: true } })).matchedCount === 0
  ) {
    return { ...reserved, indexes: [first, ...others.slice(0, count - 1)] };
  }
  const more = await statusLists.allocate({ _id: reserved.listId }, count - 1);
  const statusEntries: ListEntries = { ...reserved, indexes: [first, ...(more?.indexes ?? [])] };
  // Kept for the wallet's next try, should signing fail.
  await offers.updateOne({ _id, phase }, { $set: { statusEntries } });
  return statusEntries;
}
