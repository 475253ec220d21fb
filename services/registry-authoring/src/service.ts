import type { Service } from '@svc-trust/service';
import { api, createApp } from './app';
import { schema } from './config';
import { checkRegistry } from './doctor';
import { hostInStoredDids } from './identifiers/store';
import { openRegistry } from './registry';
import { ENCRYPTED_PROFILE } from './partners/store';

export const service: Service<typeof schema.settings> = {
  name: 'registry-authoring',
  dataOwner: 'registry',
  encrypted: [ENCRYPTED_PROFILE],
  schema,
  api,
  identity: ({ EXTERNAL_URL: url, REPLACES_IDENTITY: replaces }) => ({
    setting: 'EXTERNAL_URL',
    value: url.replace(/^https?:\/\//, ''),
    replaces,
    inData: hostInStoredDids,
  }),
  doctor: checkRegistry,
  create: async (context) => createApp(await openRegistry(context)),
};
