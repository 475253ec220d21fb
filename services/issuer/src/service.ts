import type { Service } from '@svc-trust/service';
import { encryptedInStatusLists } from '@svc-trust/status-lists';
import { api, createApp } from './app';
import { ENCRYPTED_IN_AUTHORIZATIONS } from './authorization/store';
import { schema } from './config';
import { checkIssuer } from './doctor';
import { ENCRYPTED_KEY } from './encryption/encryption-keys';
import { openIssuer } from './issuer';
import { resolveMetadata } from './metadata/metadata';
import { expireOffers } from './offers/phases';
import { ENCRYPTED_IN_OFFERS } from './offers/store';

const EXPIRY_PAUSE_MS = 2000;

export const service: Service<typeof schema.settings> = {
  name: 'issuer',
  dataOwner: 'issuer',
  encrypted: [
    ...ENCRYPTED_IN_OFFERS,
    ENCRYPTED_IN_AUTHORIZATIONS,
    ENCRYPTED_KEY,
    ...encryptedInStatusLists('issuer'),
  ],
  schema,
  api,
  warnings: (settings) =>
    resolveMetadata(settings).warnings.map((warning) => `METADATA_CONFIG_FILE: ${warning}`),
  doctor: checkIssuer,
  create: async (context) => {
    const issuer = await openIssuer(context);
    context.repeat('expiring offers', EXPIRY_PAUSE_MS, () => expireOffers(issuer));
    return createApp(issuer);
  },
};
