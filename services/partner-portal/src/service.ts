import type { Service } from '@svc-trust/service';
import { createApp } from './app';
import { schema } from './config';
import { checkPortal } from './doctor';
import { openPortal } from './portal';

export const service: Service<typeof schema.settings> = {
  name: 'partner-portal',
  dataOwner: 'portal',
  schema,
  doctor: checkPortal,
  create: async (context) => createApp(await openPortal(context)),
};
