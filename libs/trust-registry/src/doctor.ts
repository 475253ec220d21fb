import { showEpoch } from '@svc-trust/crypto';
import { type DoctorContext, type Finding, runCheck } from '@svc-trust/service';
import { IDENTITY } from '@svc-trust/trust';
import type { Carrier } from './open';
import { readOwn, statementsOf, trustRegistryIn, whyNoIdentity } from './read-own';
import type { TrustRegistryValues } from './settings';

export async function checkOwnStatements(
  { settings, fetch, registries }: DoctorContext<TrustRegistryValues>,
  { did, right, needsIdentity }: Carrier,
): Promise<Finding[]> {
  const registry = trustRegistryIn(settings, fetch, registries);
  if (!registry || !did) return [];
  const remedy =
    "Check TRUST_REGISTRY_URL and TRUST_ANCHOR_DIDS, and that the registry's operator has approved this DID.";
  const finding = await runCheck('TRUST_REGISTRY_URL', remedy, async () => {
    const reading = await readOwn(registry, did, [IDENTITY, right]);
    const fault = reading.outage ?? (needsIdentity ? whyNoIdentity(reading, did) : undefined);
    if (fault) throw new Error(fault);
    const [identity] = statementsOf(reading, IDENTITY);
    if (!identity) return `it answers, but ${String(whyNoIdentity(reading, did))}`;
    return `the identity statement is valid until ${showEpoch(identity.times.exp)}, and there are ${statementsOf(reading, right).length} of the type ${right}`;
  });
  return [finding];
}
