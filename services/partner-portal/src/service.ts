import type { Service } from '@svc-trust/service';
import { createApp } from './app';
import { schema } from './config';
import { checkPortal } from './doctor';
import { openPortal } from './portal';
import { ENCRYPTED_IN_TEAMS } from './members/store';
import { ENCRYPTED_IN_PARTICIPATIONS } from './participation/store';
import { addMissingCounterparts } from './participation/v2-statements';
import { ENCRYPTED_SESSION } from './sign-in/sessions';

const COUNTERPART_PAUSE_MS = 5000;

export const service: Service<typeof schema.settings> = {
  name: 'partner-portal',
  dataOwner: 'portal',
  encrypted: [...ENCRYPTED_IN_TEAMS, ...ENCRYPTED_IN_PARTICIPATIONS, ENCRYPTED_SESSION],
  schema,
  doctor: checkPortal,
  create: async (context) => {
    const portal = await openPortal(context);
    context.repeat('adding the statements of protocol 2.0', COUNTERPART_PAUSE_MS, () =>
      addMissingCounterparts(portal),
    );
    return createApp(portal);
  },
};
