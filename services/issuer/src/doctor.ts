import { checkBroker } from '@svc-trust/events';
import { checkCertificate, checkIdentity, KeyRing, openCertifiedSigner } from '@svc-trust/identities';
import { checkProvider } from '@svc-trust/openid';
import {
  checkExternalUrl,
  type DoctorContext,
  documentWith,
  type Finding,
  MAX_CHECKED_BYTES,
  runCheck,
} from '@svc-trust/service';
import { checkRegistryAccess } from '@svc-trust/status-lists';
import { checkOwnStatements } from '@svc-trust/trust-registry';
import { checkTrustedLists } from '@svc-trust/trusted-lists';
import { attesterLists } from './attestations/attesters';
import type { Config } from './config';
import { asCarrier, registrySettings } from './issuer';
import { configuredKeys } from './signers';

export async function checkIssuer(context: DoctorContext<Config>): Promise<Finding[]> {
  const { settings, fetch } = context;
  const {
    ISSUER_ID: did,
    X509_CERTIFICATE_CHAIN: chain,
    OIDC_ISSUER_URL: provider,
    CLAIMS_CALLBACK_URL: callback,
  } = settings;
  const { origin, pathname } = new URL(settings.EXTERNAL_URL);
  const metadataUrl = `${origin}/.well-known/openid-credential-issuer${pathname.replace(/\/$/, '')}`;
  const registry = registrySettings(settings);
  let opened: Promise<KeyRing> | undefined;
  const keyRing = (): Promise<KeyRing> => (opened ??= KeyRing.open(settings));
  const findings = await Promise.all([
    checkBroker(context),
    checkExternalUrl(context, {
      routing: '/oid4vci and /.well-known to this service',
      ...documentWith(metadataUrl, 'credential_issuer', settings.EXTERNAL_URL),
    }),
    did
      ? checkIdentity(context, ['ISSUER_ID', did], async () => configuredKeys(settings, did, await keyRing()))
      : [],
    registry ? checkRegistryAccess({ settings: registry, fetch }) : [],
    chain ? checkCertificate(chain, async () => openCertifiedSigner(settings, await keyRing())) : [],
    provider ? checkProvider(provider, fetch) : [],
    callback ? checkCallback(callback, context) : [],
    checkOwnStatements(context, asCarrier(settings)),
    checkTrustedLists(context, 'issuer', attesterLists(settings)),
  ]);
  return findings.flat();
}

/** The request is unsigned and names nobody, so a sound receiver refuses it. */
function checkCallback(url: string, { fetch }: DoctorContext): Promise<Finding> {
  const remedy =
    'Check the URL, and that the business system refuses a request whose signature is missing or wrong.';
  return runCheck('CLAIMS_CALLBACK_URL', remedy, async () => {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' } as const;
    const { status } = await fetch(url, { ...request, maxBytes: MAX_CHECKED_BYTES });
    if (![400, 401, 403, 422].includes(status))
      throw new Error(`it answers ${status} to an unsigned request`);
    return 'it answers, and refuses an unsigned request';
  });
}
