import type { Service } from '@svc-trust/service';
import { createApp } from './app';
import { schema } from './config';
import { checkSignIn } from './doctor';
import { ENCRYPTED_KEY } from './provider/keys';
import { ENCRYPTED_RECORD } from './provider/records';
import { openSignIn } from './sign-in';
import { ENCRYPTED_PROGRESS } from './visits/store';

export const service: Service<typeof schema.settings> = {
  name: 'wallet-sign-in',
  dataOwner: 'sign-in',
  encrypted: [ENCRYPTED_KEY, ENCRYPTED_RECORD, ENCRYPTED_PROGRESS],
  schema,
  doctor: checkSignIn,
  create: async (context) => createApp(await openSignIn(context)),
};
