import { StatusChecker } from '@svc-trust/credentials';
import { type DidSigner, exportPublicJwk } from '@svc-trust/crypto';
import { DidResolver } from '@svc-trust/did';
import { Outbox } from '@svc-trust/events';
import { checkPublishedKeys, type ConfiguredKey, KeyRing, toDidSigner } from '@svc-trust/identities';
import type { ServiceContext } from '@svc-trust/service';
import { AnchorChecker } from '@svc-trust/trust';
import { openSigningKeys, type StoredVerification, VerificationStore } from '@svc-trust/verifications';
import type { Db } from 'mongodb';
import { Counter } from 'prom-client';
import type { Config } from './config';
import { ClientMetadata } from './requests/client-metadata';

/** What the handlers work with. */
export interface Verifier extends ServiceContext<Config> {
  store: VerificationStore;
  outbox: Outbox<StoredVerification>;
  clientMetadata: ClientMetadata;
  identity: DidSigner;
  keyRing: KeyRing;
  resolver: DidResolver;
  statuses: StatusChecker;
  anchors: AnchorChecker;
  results: Counter<'result'>;
}

export function configuredKey(settings: Config, keyRing: KeyRing): ConfiguredKey {
  return {
    ...keyRing.main(['SIGNING_KEY', settings.SIGNING_KEY], ['HSM_KEY_ID', settings.HSM_KEY_ID]),
    did: settings.VERIFIER_DID,
    kid: settings.DID_VERIFICATION_METHOD,
    methodSetting: 'DID_VERIFICATION_METHOD',
    purposes: ['assertionMethod', 'authentication'],
  };
}

export async function openVerifier(context: ServiceContext<Config>): Promise<Verifier> {
  const { settings, registries } = context;
  const keyRing = await KeyRing.open(settings, context);
  const key = configuredKey(settings, keyRing);
  await checkPublishedKeys(context, [key]);
  const identity = toDidSigner(key);

  const db = await context.openDatabase();
  await shareSigningKeys(db, identity, keyRing);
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
    clientMetadata: new ClientMetadata(
      settings.OPENID_CLIENT_METADATA_FILE?.file ?? {},
      settings.VERIFIER_DID,
    ),
    identity,
    keyRing,
    resolver,
    statuses,
    anchors: new AnchorChecker({ ...sources, statuses }),
    results: new Counter({
      name: 'svc_verifications_completed_total',
      help: 'Finished verifications, by "success" or their error code',
      labelNames: ['result'],
      registers: [context.metrics],
    }),
  };
}

async function shareSigningKeys(db: Db, { did, kid, signer }: DidSigner, keyRing: KeyRing): Promise<void> {
  const ring = [...keyRing.signers].map(([keyId, { publicKey }]) => ({
    keyId,
    publicKey: exportPublicJwk(publicKey),
  }));
  const keys = { formatVersion: 1, kid, publicKey: exportPublicJwk(signer.publicKey), ring } as const;
  await (await openSigningKeys(db)).replaceOne({ _id: did }, keys, { upsert: true });
}
