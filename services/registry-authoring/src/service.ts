import type { Service } from '@svc-trust/service';
import { api, createApp } from './app';
import { schema } from './config';
import { checkRegistry } from './doctor';
import { openRegistry } from './registry';

export const service: Service<typeof schema.settings> = {
  name: 'registry-authoring',
  dataOwner: 'registry',
  schema,
  api,
  doctor: checkRegistry,
  create: async (context) => createApp(await openRegistry(context)),
};
