import { type CertifiedSigner, type DidSigner, exportPublicJwk, toX5c } from '@svc-trust/crypto';
import {
  checkPublishedKeys,
  type ConfiguredKey,
  KeyRing,
  openCertifiedSigner,
  reportDaysLeft,
  toDidSigner,
} from '@svc-trust/identities';
import type { ServiceContext } from '@svc-trust/service';
import { namesOf, openCapabilities, openSigningKeys } from '@svc-trust/verifications';
import type { Db } from 'mongodb';
import type { Config } from './config';

const SHARE_PAUSE_MS = 10_000;

/** What the verifier signs as. It has a DID, a certificate, or both. */
export interface Identity {
  /** The DID, or else the certificate's client id. */
  name: string;
  did: DidSigner | undefined;
  certificate: CertifiedSigner | undefined;
  keyRing: KeyRing;
}

export function configuredKey(settings: Config, did: string, keyRing: KeyRing): ConfiguredKey {
  return {
    ...keyRing.main(['SIGNING_KEY', settings.SIGNING_KEY], ['HSM_KEY_ID', settings.HSM_KEY_ID]),
    did,
    kid: settings.DID_VERIFICATION_METHOD ?? '',
    methodSetting: 'DID_VERIFICATION_METHOD',
    purposes: ['assertionMethod', 'authentication'],
  };
}

export async function openIdentity(context: ServiceContext<Config>): Promise<Identity> {
  const { settings } = context;
  const { VERIFIER_DID: did, X509_CERTIFICATE_CHAIN: chain } = settings;
  const keyRing = await KeyRing.open(settings, context);
  const certificate = openCertifiedSigner(settings, keyRing);
  if (chain) reportDaysLeft(context, chain);
  const key = did === undefined ? undefined : configuredKey(settings, did, keyRing);
  if (key) await checkPublishedKeys(context, [key]);
  return { name: namesOf(settings)[0], did: key && toDidSigner(key), certificate, keyRing };
}

/** Tells verifier-management what it must know to refuse a request that could not be served here. */
export async function shareIdentity(
  context: ServiceContext<Config>,
  db: Db,
  identity: Identity,
): Promise<void> {
  const { did, certificate, keyRing } = identity;
  if (did) {
    const ring = [...keyRing.signers].map(([keyId, { publicKey }]) => ({
      keyId,
      publicKey: exportPublicJwk(publicKey),
    }));
    const keys = {
      formatVersion: 1,
      kid: did.kid,
      publicKey: exportPublicJwk(did.signer.publicKey),
      ring,
    } as const;
    await (await openSigningKeys(db)).replaceOne({ _id: did.did }, keys, { upsert: true });
  }
  const collection = await openCapabilities(db);
  const trustedLists = (context.settings.TRUSTED_LISTS_FILE ?? []).map(({ name, url }) => ({
    name,
    ...(url && { url }),
  }));
  const capabilities = {
    formatVersion: 1,
    trustedLists,
    ...(certificate && { x5c: toX5c(certificate.chain) }),
  } as const;
  const share = (): Promise<unknown> =>
    Promise.all(
      namesOf(context.settings).map((_id) => collection.replaceOne({ _id }, capabilities, { upsert: true })),
    );
  await share();
  // During an upgrade, a replica with the earlier settings may have been the last to write.
  context.repeat('sharing the certificate and the names of the trusted lists', SHARE_PAUSE_MS, share);
}
