import type { Service } from '@svc-trust/service';
import { createApp } from './app';
import { schema } from './config';
import { examinePortal } from './examine';
import { openPortal } from './portal';

export const service: Service<typeof schema.settings> = {
  name: 'partner-portal',
  dataOwner: 'portal',
  schema,
  examine: examinePortal,
  create: async (context) => createApp(await openPortal(context)),
};
