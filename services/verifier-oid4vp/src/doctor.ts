import { checkBroker } from '@svc-trust/events';
import { checkCertificate, checkIdentity, KeyRing, openCertifiedSigner } from '@svc-trust/identities';
import type { DoctorContext, Finding } from '@svc-trust/service';
import { checkTrustedLists } from '@svc-trust/trusted-lists';
import { checkWalletRoutes, namesOf } from '@svc-trust/verifications';
import type { Config } from './config';
import { configuredKey } from './identity';

export async function checkVerifier(context: DoctorContext<Config>): Promise<Finding[]> {
  const { settings } = context;
  const { EXTERNAL_URL: url, VERIFIER_DID: did, X509_CERTIFICATE_CHAIN: chain } = settings;
  let opened: Promise<KeyRing> | undefined;
  const keyRing = (): Promise<KeyRing> => (opened ??= KeyRing.open(settings));
  const findings = await Promise.all([
    checkBroker(context),
    url ? checkWalletRoutes(context, url, namesOf(settings)[0]) : [],
    did
      ? checkIdentity(context, ['VERIFIER_DID', did], async () => [
          configuredKey(settings, did, await keyRing()),
        ])
      : [],
    chain ? checkCertificate(chain, async () => openCertifiedSigner(settings, await keyRing())) : [],
    checkTrustedLists(context, 'verifier', settings.TRUSTED_LISTS_FILE),
  ]);
  return findings.flat();
}
