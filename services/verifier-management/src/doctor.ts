import { checkCertificate, checkDid } from '@svc-trust/identities';
import { type DoctorContext, type Finding, runCheck } from '@svc-trust/service';
import { checkOwnStatements } from '@svc-trust/trust-registry';
import { checkWalletRoutes, namesOf, openCapabilities, openSigningKeys } from '@svc-trust/verifications';
import type { Db } from 'mongodb';
import type { Config } from './config';
import { asCarrier } from './statements/open-statements';

export async function checkManagement(context: DoctorContext<Config>): Promise<Finding[]> {
  const { settings, db } = context;
  const { VERIFIER_DID: did, X509_CERTIFICATE_CHAIN: chain } = settings;
  const findings = await Promise.all([
    checkWalletRoutes(context, settings.EXTERNAL_URL, namesOf(settings)[0]),
    ...(did ? [checkDid(context, 'VERIFIER_DID', did)] : []),
    ...(chain ? [checkCertificate(chain)] : []),
    ...(db ? [checkSharedDatabase(db, settings)] : []),
    checkOwnStatements(context, asCarrier(settings)),
  ]);
  return findings.flat();
}

/** With two databases, both services run well and every wallet gets 404. */
function checkSharedDatabase(db: Db, settings: Config): Promise<Finding> {
  const setting = settings.VERIFIER_DID ? 'VERIFIER_DID' : 'X509_CERTIFICATE_CHAIN';
  const remedy = `Start verifier-oid4vp with the same ${setting}, MONGODB_URL, MONGODB_DATABASE, STORE_NAMESPACE and DATA_ENCRYPTION_KEYS.`;
  return runCheck('verifier-oid4vp', remedy, async () => {
    const written = await (settings.VERIFIER_DID ? openSigningKeys(db) : openCapabilities(db));
    if (await written.countDocuments({ _id: namesOf(settings)[0] })) return 'it uses the same database';
    throw new Error(`it has never started on the database ${db.databaseName} with this ${setting}`);
  });
}
