import { StatusChecker } from '@svc-trust/credentials';
import { DidResolver } from '@svc-trust/did';
import { Outbox } from '@svc-trust/events';
import type { ServiceContext } from '@svc-trust/service';
import { AnchorChecker, HttpsIssuers, type RevocationChecker, type TrustedList } from '@svc-trust/trust';
import { openRevocations, openTrustedLists } from '@svc-trust/trusted-lists';
import { type StoredVerification, VerificationStore } from '@svc-trust/verifications';
import { Counter } from 'prom-client';
import type { Config } from './config';
import { type Identity, openIdentity, shareIdentity } from './identity';
import { ClientMetadata } from './requests/client-metadata';

/** What the handlers work with. */
export interface Verifier extends ServiceContext<Config> {
  store: VerificationStore;
  outbox: Outbox<StoredVerification>;
  clientMetadata: ClientMetadata;
  identity: Identity;
  resolver: DidResolver;
  statuses: StatusChecker;
  anchors: AnchorChecker;
  httpsIssuers: HttpsIssuers;
  revocations: RevocationChecker;
  trustedLists: ReadonlyMap<string, TrustedList>;
  results: Counter<'result'>;
}

export async function openVerifier(context: ServiceContext<Config>): Promise<Verifier> {
  const { settings, registries } = context;
  const identity = await openIdentity(context);
  const db = await context.openDatabase();
  await shareIdentity(context, db, identity);
  const store = await VerificationStore.open(db, context.cipher);
  const resolver = new DidResolver(registries);
  const sources = { fetch: registries.fetch, resolver, clock: registries };
  const statuses = new StatusChecker({
    ...sources,
    maxAgeMs: settings.STATUS_LIST_CACHE_TTL_MILLI,
    maxInflatedBytes: settings.MAX_INFLATED_STATUS_LIST_BYTES,
  });
  return {
    ...context,
    store,
    outbox: await Outbox.open(context, store.collection),
    clientMetadata: new ClientMetadata(settings.OPENID_CLIENT_METADATA_FILE?.file ?? {}, identity.name),
    identity,
    resolver,
    statuses,
    anchors: new AnchorChecker({ ...sources, statuses }),
    httpsIssuers: new HttpsIssuers(registries.fetch),
    revocations: openRevocations(context),
    trustedLists: await openTrustedLists(context, db, 'verifier', settings.TRUSTED_LISTS_FILE),
    results: new Counter({
      name: 'svc_verifications_completed_total',
      help: 'Finished verifications, by "success" or their error code',
      labelNames: ['result'],
      registers: [context.metrics],
    }),
  };
}
