import { fetchDidDocument, fetchLogState, isWebDid, keyNameOf } from '@svc-trust/did';
import { messageOf } from '@svc-trust/encoding';
import { type DoctorContext, type Finding, runCheck } from '@svc-trust/service';
import { describeFault, SettingsError } from '@svc-trust/settings';
import { type ConfiguredKey, findKeyMismatch, toClaimedKey } from './published-keys';

export function checkDid({ registries }: DoctorContext, setting: string, did: string): Promise<Finding> {
  const remedy = `Check ${setting}, and that its log is uploaded. A 404 also comes from a registry whose database is empty, and from an ingress that does not lead to it. A registry at a private address must be in ACCEPTED_REGISTRY_HOSTS.`;
  return runCheck(setting, remedy, async () => {
    if (isWebDid(did)) return fetchDidDocument(did, registries).then(() => 'it resolves');
    const { deactivated, versionId } = await fetchLogState(did, registries);
    if (deactivated) throw new Error(`${did} is deactivated`);
    return `it resolves, at version ${versionId.replace(/-.*/, '')}`;
  });
}

/** The service's DID, and then its keys against that DID. */
export async function checkIdentity(
  context: DoctorContext,
  [setting, did]: [setting: string, did: string],
  openKeys: () => Promise<ConfiguredKey[]>,
): Promise<Finding[]> {
  const resolution = await checkDid(context, setting, did);
  let keys: ConfiguredKey[];
  try {
    keys = await openKeys();
  } catch (error) {
    return [
      resolution,
      {
        check: 'HSM',
        ok: false,
        detail: error instanceof SettingsError ? error.faults.map(describeFault).join(' ') : messageOf(error),
        remedy: 'Check the HSM_* settings.',
      },
    ];
  }
  if (!resolution.ok) return [resolution];
  const comparisons = keys.map((key) =>
    runCheck(
      key.setting,
      `Give the private key of the method that ${key.methodSetting} names, or publish this key with \`didtoolbox update\`.`,
      async () => {
        const claimed = toClaimedKey(key);
        const mismatch = await findKeyMismatch(claimed, context.registries);
        if (mismatch) throw new Error(mismatch);
        return `it is the key published as #${keyNameOf(claimed.kid)}`;
      },
    ),
  );
  return [resolution, ...(await Promise.all(comparisons))];
}
