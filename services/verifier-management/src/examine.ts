import { examineDid } from '@svc-trust/identities';
import { type Examination, examine, type Finding } from '@svc-trust/service';
import { examineWalletRoutes, openSigningKeys } from '@svc-trust/verifications';
import type { Db } from 'mongodb';
import type { Config } from './config';

export function examineManagement(examination: Examination<Config>): Promise<Finding[]> {
  const { settings, db } = examination;
  return Promise.all([
    examineWalletRoutes(examination, settings.EXTERNAL_URL, settings.VERIFIER_DID),
    examineDid(examination, 'VERIFIER_DID', settings.VERIFIER_DID),
    ...(db ? [examineSharedDatabase(db, settings.VERIFIER_DID)] : []),
  ]);
}

/** With two databases, both services run well and every wallet gets 404. */
function examineSharedDatabase(db: Db, did: string): Promise<Finding> {
  const remedy =
    'Start verifier-oid4vp with the same VERIFIER_DID, MONGODB_URL, MONGODB_DATABASE, STORE_NAMESPACE and DATA_ENCRYPTION_KEYS.';
  return examine('verifier-oid4vp', remedy, async () => {
    if (await (await openSigningKeys(db)).findOne({ _id: did })) return 'it uses the same database';
    throw new Error(`it has never started on the database ${db.databaseName} with this VERIFIER_DID`);
  });
}
