import { trustedPolicy } from '@svc-trust/http';
import { type ServiceContext, storeGauge } from '@svc-trust/service';
import { openCollection } from '@svc-trust/stores';
import { IDENTITY, type V2Type } from '@svc-trust/trust';
import type { Db } from 'mongodb';
import { OwnStatements } from './own-statements';
import { statementsOf, trustRegistryIn, whyNoIdentity } from './read-own';
import type { TrustRegistryValues } from './settings';

const KEEP_WARM_MS = 60_000;

export interface Carrier {
  /** The start of the collection's name. */
  owner: string;
  did: string | undefined;
  /** The type of statement that it carries beside its identity. */
  right: V2Type;
  /** Whether its wallets look for an identity statement. */
  needsIdentity: boolean;
}

/** Undefined without TRUST_REGISTRY_URL or a DID. It needs no registry to start. */
export async function openOwnStatements(
  context: ServiceContext<TrustRegistryValues>,
  db: Db,
  { owner, did, right, needsIdentity }: Carrier,
): Promise<OwnStatements | undefined> {
  const { settings, outbound, registries } = context;
  const registry = trustRegistryIn(settings, outbound.fetchUnder(trustedPolicy), registries);
  if (!registry || !did) return undefined;
  const own = new OwnStatements(
    registry,
    [IDENTITY, right],
    await openCollection(db, `${owner}_own_statements`),
    settings.TRUST_STATEMENT_REFRESH_SEC * 1000,
  );
  if (!needsIdentity) return own;
  let expiresAt = 0;
  context.repeat('reading the trust statements about the DID', KEEP_WARM_MS, async () => {
    const reading = await own.about(did);
    expiresAt = statementsOf(reading, IDENTITY)[0]?.times.exp ?? 0;
    const fault = whyNoIdentity(reading, did) ?? reading.outage;
    if (fault) throw new Error(fault);
  });
  storeGauge(
    context,
    'svc_identity_statement_seconds_left',
    'Seconds until the identity statement that wallets are shown expires, or 0 without one',
    () => Promise.resolve(Math.max(0, expiresAt - Date.now() / 1000)),
  );
  return own;
}
