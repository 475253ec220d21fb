import { crlPolicy, failingFast } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { RevocationChecker } from '@svc-trust/trust';
import type { RefreshValues } from './settings';

const CRL_PAUSE_MS = 1000;

export function openRevocations(context: ServiceContext<RefreshValues>): RevocationChecker {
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
