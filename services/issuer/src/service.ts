import { examineBroker } from '@svc-trust/events';
import { examineIdentity, KeyRing } from '@svc-trust/identities';
import { documentWith, examineExternalUrl, type Service } from '@svc-trust/service';
import { examineRegistryAccess } from '@svc-trust/status-lists';
import { createApp } from './app';
import { schema } from './config';
import { openIssuer } from './issuer';
import { resolveMetadata } from './metadata/metadata';
import { expireOffers } from './offers/phases';
import { configuredKeys } from './signers';

const EXPIRY_PAUSE_MS = 2000;

export const service: Service<typeof schema.settings> = {
  name: 'issuer',
  dataOwner: 'issuer',
  schema,
  warnings: (settings) =>
    resolveMetadata(settings).warnings.map((warning) => `METADATA_CONFIG_FILE: ${warning}`),
  examine: async (examination) => {
    const { settings } = examination;
    const { origin, pathname } = new URL(settings.EXTERNAL_URL);
    const metadataUrl = `${origin}/.well-known/openid-credential-issuer${pathname.replace(/\/$/, '')}`;
    const findings = await Promise.all([
      examineBroker(settings),
      examineExternalUrl(examination, {
        routing: '/oid4vci and /.well-known to this service',
        ...documentWith(metadataUrl, 'credential_issuer', settings.EXTERNAL_URL),
      }),
      examineIdentity(examination, ['ISSUER_ID', settings.ISSUER_ID], async () =>
        configuredKeys(settings, await KeyRing.open(settings)),
      ),
      examineRegistryAccess(examination),
    ]);
    return findings.flat();
  },
  create: async (context) => {
    const issuer = await openIssuer(context);
    context.repeat('expiring offers', EXPIRY_PAUSE_MS, () => expireOffers(issuer));
    return createApp(issuer);
  },
};
