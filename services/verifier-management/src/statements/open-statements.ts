import { RegistryTokens } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { VERIFICATION_RIGHT } from '@svc-trust/trust';
import { type Carrier, openOwnStatements, type OwnStatements } from '@svc-trust/trust-registry';
import { PROFILES } from '@svc-trust/verifications';
import type { Db } from 'mongodb';
import type { Config } from '../config';
import { AuthoringApi, credentialsIn } from './authoring-api';
import { QueryStatements } from './query-statements';

export interface Statements {
  own: OwnStatements;
  queries: QueryStatements;
}

export const asCarrier = (settings: Config): Carrier => ({
  owner: 'verifier',
  did: settings.VERIFIER_DID,
  right: VERIFICATION_RIGHT,
  needsIdentity: PROFILES[settings.VERIFIER_PROFILE].carriesStatements ?? false,
});

/** Undefined without a trust registry. */
export async function openStatements(
  context: ServiceContext<Config>,
  db: Db,
): Promise<Statements | undefined> {
  const { settings, cipher } = context;
  const own = await openOwnStatements(context, db, asCarrier(settings));
  if (!own) return undefined;
  const { registry } = own;
  const credentials = credentialsIn(settings);
  const access = credentials
    ? await RegistryTokens.open(db, 'verifier', credentials, cipher, registry.fetch)
    : settings.TRUST_AUTHORING_KEY;
  const api = new AuthoringApi(settings.TRUST_AUTHORING_URL ?? registry.url, registry.fetch, access);
  return { own, queries: await QueryStatements.open(db, api, registry) };
}
