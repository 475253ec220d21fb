import type { Service } from '@svc-trust/service';
import { createApp } from './app';
import { schema } from './config';
import { checkPortal } from './doctor';
import { openPortal } from './portal';
import { ENCRYPTED_IN_TEAMS } from './members/store';
import { ENCRYPTED_IN_PARTICIPATIONS } from './participation/store';
import { ENCRYPTED_SESSION } from './sign-in/sessions';

export const service: Service<typeof schema.settings> = {
  name: 'partner-portal',
  dataOwner: 'portal',
  encrypted: [...ENCRYPTED_IN_TEAMS, ...ENCRYPTED_IN_PARTICIPATIONS, ENCRYPTED_SESSION],
  schema,
  doctor: checkPortal,
  create: async (context) => createApp(await openPortal(context)),
};
