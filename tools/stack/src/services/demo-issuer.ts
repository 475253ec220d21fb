import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LEAVES, type PkiFolder } from '@svc-trust/pki';
import { WALLET_PROVIDER } from '../certificates';
import type { ProviderSettings } from '../identity-provider/launch';
import { writeJsonFile } from '../paths';
import { DEMO_METADATA, EU_TYPES_FILE } from './demo-metadata';
import { isGiven } from './environment';

/** The demo's metadata with its EU types, which need a certificate and a claims callback. */
export function demoMetadataWithEuTypes(): object {
  const read = (path: string): Record<string, object> =>
    JSON.parse(readFileSync(path, 'utf8')) as Record<string, object>;
  const { credential_configurations_supported: types, ...others } = read(DEMO_METADATA.METADATA_CONFIG_FILE);
  return { ...others, credential_configurations_supported: { ...types, ...read(EU_TYPES_FILE) } };
}

/** What lets the stack's issuer serve EU wallets. Each part gives way to the user's own, but for the certificate. */
export function demoIssuerSettings(
  pki: PkiFolder,
  { signIn, claimsCallback }: ProviderSettings,
  isPublic: boolean,
): Record<string, string> {
  const file = (setting: string, name: string, content: object): Record<string, string> => {
    if (isGiven(setting)) return {};
    writeJsonFile(join(pki.directory, name), content);
    return { [setting]: join(pki.directory, name) };
  };
  const attesters = { certificates: [pki.pathOf(WALLET_PROVIDER, 'pem')] };
  const hasOwnSecret = isGiven('CLAIMS_CALLBACK_SECRET') || isGiven('WEBHOOK_SECRET');
  return {
    // One that the user gives is the verifier's.
    X509_CERTIFICATE_CHAIN: readFileSync(pki.pathOf(LEAVES.signer, 'pem'), 'utf8'),
    X509_SIGNING_KEY: readFileSync(pki.pathOf(LEAVES.signer, 'key'), 'utf8'),
    ...file('METADATA_CONFIG_FILE', 'issuer-metadata.json', demoMetadataWithEuTypes()),
    ...file('WALLET_ATTESTERS_FILE', 'attesters.json', attesters),
    ...file('KEY_ATTESTERS_FILE', 'attesters.json', attesters),
    // Anyone can sign in there as anyone, so it is never offered in public.
    ...(!isPublic && !isGiven('OIDC_ISSUER_URL') && signIn),
    ...(isGiven('CLAIMS_CALLBACK_URL')
      ? !hasOwnSecret && { CLAIMS_CALLBACK_SECRET: claimsCallback.CLAIMS_CALLBACK_SECRET }
      : claimsCallback),
  };
}
