import { invalidToken, type Trace } from '@svc-trust/http';
import type { Issuer } from '../issuer';
import { isRevokedInList } from '../offers/entry-change';
import { findOffer } from '../offers/phases';
import type { Offer, Order } from '../offers/store';
import type { CallbackAnswer } from './claims-callback';
import { contentOf } from './content';
import { checkNotDeferred, deferOrder } from './defer';
import { issueCredentials } from './issue';
import type { CredentialResponse, DeferredResponse } from './schemas';
import { checkCollectable, collectableType, denied } from './uncollected';
import { batchSizeFor, type WalletCall } from './wallet-call';

const POLL_INTERVAL_SEC = 10;

export type Answer = CredentialResponse | DeferredResponse;

export interface OrderContext {
  order: Order;
  /** Present if the claims callback was asked for this order. */
  fromCallback: CallbackAnswer | undefined;
  /** Present if the order has been deferred before. */
  transactionId?: string;
  call: WalletCall;
}

export const isHeldBack = ({ deferred, phase }: Offer): boolean =>
  deferred && (phase === 'IN_PROGRESS' || phase === 'DEFERRED');

/** A wallet may ask for several types at once. An attempt that another write overtakes is judged again. */
export async function answerOrder(issuer: Issuer, first: Offer, collection: OrderContext): Promise<Answer> {
  const reread = (trace: Trace): Promise<Offer | undefined> => findOffer(issuer, '_id', first._id, trace);
  for (let offer: Offer | undefined = first; offer; offer = await reread(collection.call.trace)) {
    checkCollectable(offer);
    if (offer.access?.tokenHash !== first.access?.tokenHash)
      throw invalidToken(
        'the access token has just been replaced or ended',
        first.access?.dpopThumbprint && 'DPoP',
      );
    const answer = await attempt(issuer, offer, collection);
    if (answer) return answer;
  }
  throw denied('the offer is gone');
}

async function attempt(
  issuer: Issuer,
  offer: Offer,
  { order, fromCallback, transactionId, call }: OrderContext,
): Promise<Answer | undefined> {
  if (transactionId === undefined) checkNotDeferred(issuer, offer, order);
  const type = collectableType(issuer, offer, order.configurationId, order.sequence ?? 0);
  if (fromCallback === 'deferred' || isHeldBack(offer)) {
    call.checkStillWaiting();
    const id = transactionId ?? (await deferOrder(issuer, offer, order, call.trace));
    return id === undefined ? undefined : { transaction_id: id, interval: POLL_INTERVAL_SEC };
  }
  await checkNotRevoked(issuer, offer, order);
  const bytes = fromCallback?.bytes ?? offer.claimsBytes;
  if (!bytes) throw denied('the offer has no claims');
  const holderKeys = order.holderKeys.slice(0, batchSizeFor(bytes, order.holderKeys.length));
  if (holderKeys.length < order.holderKeys.length && issuer.identity.profile.issuesWholeBatches)
    throw denied(`only ${holderKeys.length} credentials of this size fit into one answer; send fewer proofs`);
  await call.reserveMemory(bytes, holderKeys.length);
  const content = fromCallback?.content ?? (await contentOf(issuer, offer));
  const answer =
    content && (await issueCredentials(issuer, offer, { ...order, holderKeys }, { type, content }, call));
  // A revocation by index does not touch the offer, so the write cannot lose to it.
  if (answer) await checkNotRevoked(issuer, offer, order);
  return answer;
}

async function checkNotRevoked(issuer: Issuer, offer: Offer, { sequence }: Order): Promise<void> {
  if (sequence && (await isRevokedInList(issuer, offer))) throw denied('the credential is revoked');
}
