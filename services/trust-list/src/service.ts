import type { Service } from '@svc-trust/runtime';
import { createApp } from './app';
import { schema } from './config';
import { openTrustList } from './trust-list';

export const service: Service<typeof schema.settings> = {
  name: 'trust-list',
  dataOwner: 'trust-list',
  schema,
  create: async (context) => createApp(await openTrustList(context)),
};
