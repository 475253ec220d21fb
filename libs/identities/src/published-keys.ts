import type { KeyObject } from 'node:crypto';
import { type DidSigner, isSameKey } from '@svc-trust/crypto';
import {
  absoluteKid,
  didOfKid,
  DidResolutionError,
  fetchDidDocument,
  keyNameOf,
  type Relationship,
  type ResolverOptions,
} from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { type ApiError, invalidRequest } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { describeFault, type SettingFault, SettingsError } from '@svc-trust/settings';
import type { NamedSigner } from './key-ring';

export interface ClaimedKey {
  did: string;
  kid: string;
  publicKey: KeyObject;
  purposes: readonly Relationship[];
}

/** Says what is wrong if the DID does not publish this key. Throws a DidResolutionError if it cannot be had. */
export async function findKeyMismatch(
  claimed: ClaimedKey,
  registries: ResolverOptions,
): Promise<string | undefined> {
  const { did, kid, publicKey, purposes } = claimed;
  try {
    const published = (await fetchDidDocument(did, registries)).key(kid, purposes);
    return isSameKey(published, publicKey) ? undefined : `the key does not match the one published as ${kid}`;
  } catch (error) {
    if (error instanceof DidResolutionError && error.reason === 'deactivated') return `${did} is deactivated`;
    if (error instanceof FormatError || (error instanceof DidResolutionError && error.reason === 'invalid'))
      return error.message;
    throw error;
  }
}

export interface ConfiguredKey extends NamedSigner {
  did: string;
  kid: string;
  /** The setting that holds `kid`. */
  methodSetting: string;
  purposes: readonly Relationship[];
}

export const toDidSigner = ({ did, kid, signer }: ConfiguredKey): DidSigner => ({
  did,
  kid: absoluteKid(kid, did),
  signer,
});

const RECHECK_MS = 5000;

/**
 * Stops the start if a key is not the published one. A registry that is down does not stop it: the check
 * then goes on in the background, and a mismatch that it finds is logged and makes the service unready.
 */
export async function checkPublishedKeys(
  context: Pick<ServiceContext, 'registries' | 'log' | 'watch' | 'repeat'>,
  keys: readonly ConfiguredKey[],
): Promise<void> {
  const findFaults = async (): Promise<SettingFault[]> => {
    const faults = keys.map(async (key) => {
      const claimed = toClaimedKey(key);
      const mismatch = await findKeyMismatch(claimed, context.registries);
      const remedy = `Give the private key of the method that ${key.methodSetting} names, or publish this key.`;
      return mismatch ? [{ detail: `${key.setting}: ${mismatch}`, remedy }] : [];
    });
    return (await Promise.all(faults)).flat();
  };

  try {
    const faults = await findFaults();
    if (faults.length > 0) throw new SettingsError(faults);
  } catch (error) {
    if (!(error instanceof DidResolutionError)) throw error;
    let faults: string[] | undefined;
    context.watch('published-keys', {
      // Until the DID has been read it is down, so that the alert fires, but the service may serve.
      get essential() {
        return faults !== undefined;
      },
      isUp: () => faults?.length === 0,
    });
    context.repeat('comparing the signing keys with the published DID', RECHECK_MS, async () => {
      if (faults?.length === 0) return;
      const reported = faults?.join();
      faults = (await findFaults()).map(describeFault);
      if (faults.join() !== reported) for (const fault of faults) context.log.error(fault);
    });
  }
}

/** The DID and key id after a request's override. A new DID alone keeps the name of the configured key. */
export function overrideIdentity(
  configured: { did: string; kid: string },
  override: { did?: string; kid?: string },
): { did: string; kid: string } {
  const did = override.did ?? configured.did;
  const kid = absoluteKid(override.kid ?? keyNameOf(configured.kid), did);
  if (didOfKid(kid) === did) return { did, kid };
  throw invalidRequest(`configuration_override.verification_method: ${quote(kid)} is not a key of ${did}`);
}

export function unknownKeyId(keyId: string | undefined, ring: readonly string[]): ApiError {
  return invalidRequest(
    `configuration_override.key_id: ${quote(keyId)} is not in the key ring, which has ${quote(ring)}`,
  );
}

/** Refuses an override whose DID does not publish its key. An outage, or a method that we cannot read, proves nothing. */
export async function checkOverriddenKey(claimed: ClaimedKey, registries: ResolverOptions): Promise<void> {
  if (!/^did:(tdw|webvh|web):/.test(claimed.did)) return;
  const mismatch = await findKeyMismatch(claimed, registries).catch((error: unknown) => {
    if (!(error instanceof DidResolutionError)) throw error;
    return error.reason === 'unreachable' ? undefined : error.message;
  });
  if (mismatch)
    throw invalidRequest(
      `configuration_override: ${mismatch}; the DID, verification_method and key_id must belong together`,
    );
}

export function toClaimedKey(key: ConfiguredKey): ClaimedKey {
  return { ...toDidSigner(key), publicKey: key.signer.publicKey, purposes: key.purposes };
}
