import assert from 'node:assert';
import { Outbox } from '@svc-trust/events';
import type { ServiceContext } from '@svc-trust/service';
import { openStatusLists, type Publisher, type StatusLists } from '@svc-trust/status-lists';
import type { Collection } from 'mongodb';
import type { Config } from './config';
import { EncryptionKeys } from './encryption/encryption-keys';
import { type Metadata, resolveMetadata } from './metadata/metadata';
import { Nonces } from './nonces/nonces';
import { accessTo, type Offer, type OfferAccess, openOffers } from './offers/store';
import { openSigners, type Signers } from './signers';

/** What the handlers work with. */
export interface Issuer extends ServiceContext<Config>, OfferAccess {
  metadata: Metadata;
  signers: Signers;
  offers: Collection<Offer>;
  outbox: Outbox<Offer>;
  nonces: Nonces;
  encryptionKeys: EncryptionKeys;
  statusLists: StatusLists;
  publisher: Publisher;
}

export async function openIssuer(context: ServiceContext<Config>): Promise<Issuer> {
  assert(context.redis, 'REDIS_URL is a required setting');
  const signers = await openSigners(context);
  const db = await context.openDatabase();
  const offers = await openOffers(db);
  return {
    ...context,
    metadata: resolveMetadata(context.settings),
    signers,
    offers,
    ...accessTo(offers),
    outbox: await Outbox.open(context, offers),
    nonces: new Nonces(context.redis),
    encryptionKeys: await EncryptionKeys.open(db, context.cipher),
    ...(await openStatusLists(context, {
      db,
      prefix: 'issuer',
      records: offers,
      signer: signers.statusList.configured,
      signerFor: (signing) => signers.statusList.signerFor(signing),
    })),
  };
}
