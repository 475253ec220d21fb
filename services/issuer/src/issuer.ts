import assert from 'node:assert';
import { Outbox } from '@svc-trust/events';
import type { ManagementValues } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { openStatusLists, type OpenStatusLists } from '@svc-trust/status-lists';
import type { Collection } from 'mongodb';
import type { Config } from './config';
import { EncryptionKeys } from './encryption/encryption-keys';
import { type Metadata, resolveMetadata } from './metadata/metadata';
import { Nonces } from './nonces/nonces';
import { Idempotency } from './offers/idempotency';
import { accessTo, type Offer, type OfferAccess, openOffers } from './offers/store';
import { openSigners, type Signers } from './signers';

/** Whom a handler acts for. */
export interface IssuerIdentity {
  /** The `credential_issuer`, under which all its endpoints are. */
  url: string;
  metadata: Metadata;
  signers: Signers;
}

type Policy = Pick<
  Config,
  | 'DEEPLINK_SCHEMA'
  | 'DEFERRED_BEARER_TOKEN_TTL_SEC'
  | 'DPOP_REQUIRED'
  | 'OFFER_BY_REFERENCE'
  | 'OFFER_VALIDITY_SEC'
>;

/** What the handlers work with. They see no setting that says who the issuer is. */
export interface Issuer
  extends ServiceContext<Policy & ManagementValues>, OfferAccess, OpenStatusLists<Offer> {
  identity: IssuerIdentity;
  offers: Collection<Offer>;
  idempotency: Idempotency;
  outbox: Outbox<Offer>;
  nonces: Nonces;
  encryptionKeys: EncryptionKeys;
}

export async function openIssuer(context: ServiceContext<Config>): Promise<Issuer> {
  assert(context.redis, 'REDIS_URL is a required setting');
  const signers = await openSigners(context);
  const db = await context.openDatabase();
  const offers = await openOffers(db);
  return {
    ...context,
    identity: { url: context.settings.EXTERNAL_URL, metadata: resolveMetadata(context.settings), signers },
    offers,
    ...accessTo(offers),
    idempotency: new Idempotency(offers, context.cipher),
    outbox: await Outbox.open(context, offers),
    nonces: new Nonces(context.redis),
    encryptionKeys: await EncryptionKeys.open(db, context.cipher),
    ...(await openStatusLists(context, {
      db,
      prefix: 'issuer',
      records: offers,
      registry: {
        settings: context.settings,
        signer: signers.statusList.configured,
        signerFor: (signing) => signers.statusList.signerFor(signing),
      },
    })),
  };
}
