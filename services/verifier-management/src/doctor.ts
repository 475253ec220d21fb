import { checkDid } from '@svc-trust/identities';
import { type DoctorContext, type Finding, runCheck } from '@svc-trust/service';
import { checkWalletRoutes, openSigningKeys } from '@svc-trust/verifications';
import type { Db } from 'mongodb';
import type { Config } from './config';

export function checkManagement(context: DoctorContext<Config>): Promise<Finding[]> {
  const { settings, db } = context;
  return Promise.all([
    checkWalletRoutes(context, settings.EXTERNAL_URL, settings.VERIFIER_DID),
    checkDid(context, 'VERIFIER_DID', settings.VERIFIER_DID),
    ...(db ? [checkSharedDatabase(db, settings.VERIFIER_DID)] : []),
  ]);
}

/** With two databases, both services run well and every wallet gets 404. */
function checkSharedDatabase(db: Db, did: string): Promise<Finding> {
  const remedy =
    'Start verifier-oid4vp with the same VERIFIER_DID, MONGODB_URL, MONGODB_DATABASE, STORE_NAMESPACE and DATA_ENCRYPTION_KEYS.';
  return runCheck('verifier-oid4vp', remedy, async () => {
    if (await (await openSigningKeys(db)).findOne({ _id: did })) return 'it uses the same database';
    throw new Error(`it has never started on the database ${db.databaseName} with this VERIFIER_DID`);
  });
}
