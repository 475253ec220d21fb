import assert from 'node:assert';
import type { KeyObject } from 'node:crypto';
import { Outbox } from '@svc-trust/events';
import { type ManagementValues, trustedPolicy } from '@svc-trust/http';
import { OpenIdProvider, type ProviderValues } from '@svc-trust/openid';
import type { ServiceContext } from '@svc-trust/service';
import { openStatusLists, type OpenStatusLists, type StatusListValues } from '@svc-trust/status-lists';
import { ISSUANCE_RIGHT } from '@svc-trust/trust';
import { type Carrier, openOwnStatements, type OwnStatements } from '@svc-trust/trust-registry';
import type { Collection } from 'mongodb';
import { type Attesters, openAttesters } from './attestations/attesters';
import { type Authorization, openAuthorizations } from './authorization/store';
import type { Config } from './config';
import { SIGNED_IN_PATH } from './config-rules';
import { EncryptionKeys } from './encryption/encryption-keys';
import type { Metadata } from './metadata/metadata';
import { Nonces } from './nonces/nonces';
import { Idempotency } from './offers/idempotency';
import { accessTo, type Offer, type OfferAccess, openOffers } from './offers/store';
import { type Profile, profileOf } from './profiles';
import { openSigners, type Signers } from './signers';
import { type JobStore, openJobStore } from './status-changes/store';
import { ServedLists } from './status-lists/serve-list';
import { CredentialTypes } from './types/credential-types';
import { openTypeStore } from './types/store';

/** Whom a handler acts for. */
export interface IssuerIdentity {
  /** The `credential_issuer`, under which all its endpoints are. */
  url: string;
  /** It changes with the types. */
  readonly metadata: Metadata;
  signers: Signers;
  profile: Profile;
  hasRegistry: boolean;
  subjectDataKeys: readonly KeyObject[] | undefined;
}

type Policy = Pick<
  Config,
  | 'AUTOMATIC_STATUS_LIST_SIZE'
  | 'CLAIMS_CALLBACK_SECRET'
  | 'CLAIMS_CALLBACK_TIMEOUT_SEC'
  | 'CLAIMS_CALLBACK_URL'
  | 'DEEPLINK_SCHEMA'
  | 'DEFERRED_BEARER_TOKEN_TTL_SEC'
  | 'OFFER_BY_REFERENCE'
  | 'OFFER_VALIDITY_SEC'
  | 'REFRESH_TOKEN_TTL_SEC'
  | 'WALLET_REDIRECT_URIS'
  | 'WEBHOOK_SECRET'
>;

/** What the handlers work with. They see no setting that says who the issuer is. */
export interface Issuer
  extends ServiceContext<Policy & ManagementValues>, OfferAccess, OpenStatusLists<Offer> {
  identity: IssuerIdentity;
  types: CredentialTypes;
  offers: Collection<Offer>;
  statusChanges: JobStore;
  idempotency: Idempotency;
  outbox: Outbox<Offer>;
  nonces: Nonces;
  encryptionKeys: EncryptionKeys;
  servedLists: ServedLists;
  signIn: OpenIdProvider | undefined;
  authorizations: Collection<Authorization>;
  attesters: { wallets?: Attesters; keys?: Attesters };
  ownStatements: OwnStatements | undefined;
}

export async function openIssuer(context: ServiceContext<Config>): Promise<Issuer> {
  assert(context.redis, 'REDIS_URL is a required setting');
  const { settings } = context;
  const profile = profileOf(settings);
  const profileVersion = profile.versions?.credential;
  const signers = await openSigners(context);
  const db = await context.openDatabase();
  const offers = await openOffers(db, { hasRetention: settings.OFFER_RETENTION_DAYS !== undefined });
  const types = new CredentialTypes(settings, await openTypeStore(db), context.log);
  await types.refresh();
  const [registry, listSigner] = [registrySettings(settings), signers.did?.statusList];
  const lists = await openStatusLists(context, {
    db,
    prefix: 'issuer',
    records: offers,
    registry: registry &&
      listSigner && {
        settings: registry,
        signer: listSigner.configured,
        signerFor: (signing) => listSigner.signerFor(signing),
        profileVersion,
        uploadVersion: profile.statusUploadVersion,
      },
  });
  return {
    ...context,
    identity: {
      url: settings.EXTERNAL_URL,
      get metadata() {
        return types.metadata;
      },
      signers,
      profile,
      hasRegistry: registry !== undefined,
      subjectDataKeys: settings.SUBJECT_DATA_JWKS,
    },
    types,
    offers,
    statusChanges: await openJobStore(db),
    ...accessTo(offers),
    idempotency: new Idempotency(offers, context.cipher),
    outbox: await Outbox.open(context, offers),
    nonces: new Nonces(context.redis),
    encryptionKeys: await EncryptionKeys.open(db, context.cipher),
    ...lists,
    servedLists: new ServedLists(
      lists.statusLists.contents,
      signers,
      settings.STATUS_LIST_VALIDITY_SEC,
      profileVersion,
    ),
    signIn: profile.hasPlainOffersOnly ? undefined : openSignIn(context),
    authorizations: await openAuthorizations(db),
    attesters: await openAttesters(context, db),
    ownStatements: await openOwnStatements(context, db, asCarrier(settings)),
  };
}

export const asCarrier = (settings: Config): Carrier => ({
  owner: 'issuer',
  did: settings.ISSUER_ID,
  right: ISSUANCE_RIGHT,
  needsIdentity: profileOf(settings).needsIdentityStatement,
});

// The settings' rules have made sure that each of these groups is whole or absent.

export const registrySettings = (settings: Config): StatusListValues | undefined =>
  settings.SVC_PARTNER_ID === undefined ? undefined : (settings as StatusListValues);

function openSignIn({ settings, outbound }: ServiceContext<Config>): OpenIdProvider | undefined {
  if (settings.OIDC_ISSUER_URL === undefined) return undefined;
  const redirectUri = settings.EXTERNAL_URL + SIGNED_IN_PATH;
  return new OpenIdProvider(settings as ProviderValues, redirectUri, outbound.fetchUnder(trustedPolicy));
}
