import { checkBroker } from '@svc-trust/events';
import { checkIdentity, KeyRing } from '@svc-trust/identities';
import { checkExternalUrl, documentWith, type Service } from '@svc-trust/service';
import { checkRegistryAccess, encryptedInStatusLists } from '@svc-trust/status-lists';
import { api, createApp } from './app';
import { schema } from './config';
import { openIssuer } from './issuer';
import { resolveMetadata } from './metadata/metadata';
import { expireOffers } from './offers/phases';
import { configuredKeys } from './signers';
import { ENCRYPTED_KEY } from './encryption/encryption-keys';
import { ENCRYPTED_IN_OFFERS } from './offers/store';

const EXPIRY_PAUSE_MS = 2000;

export const service: Service<typeof schema.settings> = {
  name: 'issuer',
  dataOwner: 'issuer',
  encrypted: [...ENCRYPTED_IN_OFFERS, ENCRYPTED_KEY, ...encryptedInStatusLists('issuer')],
  schema,
  api,
  warnings: (settings) =>
    resolveMetadata(settings).warnings.map((warning) => `METADATA_CONFIG_FILE: ${warning}`),
  doctor: async (context) => {
    const { settings } = context;
    const { origin, pathname } = new URL(settings.EXTERNAL_URL);
    const metadataUrl = `${origin}/.well-known/openid-credential-issuer${pathname.replace(/\/$/, '')}`;
    const findings = await Promise.all([
      checkBroker(settings),
      checkExternalUrl(context, {
        routing: '/oid4vci and /.well-known to this service',
        ...documentWith(metadataUrl, 'credential_issuer', settings.EXTERNAL_URL),
      }),
      checkIdentity(context, ['ISSUER_ID', settings.ISSUER_ID], async () =>
        configuredKeys(settings, await KeyRing.open(settings)),
      ),
      checkRegistryAccess(context),
    ]);
    return findings.flat();
  },
  create: async (context) => {
    const issuer = await openIssuer(context);
    context.repeat('expiring offers', EXPIRY_PAUSE_MS, () => expireOffers(issuer));
    return createApp(issuer);
  },
};
