import type { Service } from '@svc-trust/service';
import { ENCRYPTED_IN_VERIFICATIONS, openSigningKeys, VerificationStore } from '@svc-trust/verifications';
import { api, createApp } from './app';
import { schema } from './config';
import { checkManagement } from './doctor';
import { CompletionWatch } from './verifications/completion-watch';

export const service: Service<typeof schema.settings> = {
  name: 'verifier-management',
  dataOwner: 'verifier',
  encrypted: ENCRYPTED_IN_VERIFICATIONS,
  schema,
  api,
  doctor: checkManagement,
  create: async (context) => {
    const db = await context.openDatabase();
    const store = await VerificationStore.open(db, context.cipher);
    return createApp({
      ...context,
      identity: { did: context.settings.VERIFIER_DID, url: context.settings.EXTERNAL_URL },
      store,
      signingKeys: await openSigningKeys(db),
      completions: new CompletionWatch(store, context.stopping),
    });
  },
};
