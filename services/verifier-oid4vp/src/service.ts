import type { Service } from '@svc-trust/runtime';
import { createApp } from './app';
import { schema } from './config';
import { openVerifier } from './verifier';

export const service: Service<typeof schema.settings> = {
  name: 'verifier-oid4vp',
  dataOwner: 'verifier',
  schema,
  create: async (context) => createApp(await openVerifier(context)),
};
