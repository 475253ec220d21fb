import type { Service } from '@svc-trust/service';
import { encryptedInStatusLists } from '@svc-trust/status-lists';
import { api, createApp } from './app';
import { ENCRYPTED_IN_AUTHORIZATIONS } from './authorization/store';
import { schema } from './config';
import { checkIssuer } from './doctor';
import { ENCRYPTED_KEY } from './encryption/encryption-keys';
import { openIssuer } from './issuer';
import { resolveMetadata } from './metadata/metadata';
import { ENCRYPTED_IN_OFFERS } from './offers/store';
import { startUpkeep } from './upkeep/start-upkeep';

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
  identity: ({ ISSUER_ID: value, REPLACES_IDENTITY: replaces }) => ({
    setting: 'ISSUER_ID',
    value,
    replaces,
  }),
  doctor: checkIssuer,
  create: async (context) => {
    const issuer = await openIssuer(context);
    startUpkeep(issuer, context.settings);
    return createApp(issuer);
  },
};
