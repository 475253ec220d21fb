import { StatusChecker } from '@svc-trust/credentials';
import { DidResolver } from '@svc-trust/did';
import { Outbox } from '@svc-trust/events';
import { crlPolicy, failingFast } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { AnchorChecker, HttpsIssuers, RevocationChecker, type TrustedList } from '@svc-trust/trust';
import { type StoredVerification, VerificationStore } from '@svc-trust/verifications';
import { Counter } from 'prom-client';
import type { Config } from './config';
import { type Identity, openIdentity, shareIdentity } from './identity';
import { ClientMetadata } from './requests/client-metadata';
import { openTrustedLists } from './trusted-lists/open-lists';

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
    trustedLists: await openTrustedLists(context, db),
    results: new Counter({
      name: 'svc_verifications_completed_total',
      help: 'Finished verifications, by "success" or their error code',
      labelNames: ['result'],
      registers: [context.metrics],
    }),
  };
}

const CRL_PAUSE_MS = 1000;

function openRevocations(context: ServiceContext<Config>): RevocationChecker {
  const { settings, outbound, registries } = context;
  const policy = crlPolicy(settings.ACCEPTED_REGISTRY_HOSTS, settings.ALLOW_INSECURE_LOOPBACK);
  const revocations = new RevocationChecker({
    fetch: failingFast(outbound.fetchUnder(policy)),
    clock: registries,
    refreshMs: settings.TRUST_REFRESH_INTERVAL_SEC * 1000,
  });
  context.repeat('refreshing CRLs', CRL_PAUSE_MS, () => revocations.refresh());
  return revocations;
}
