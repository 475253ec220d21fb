import type { Service } from '@svc-trust/service';
import {
  ENCRYPTED_IN_VERIFICATIONS,
  namesOf,
  openCapabilities,
  openSigningKeys,
  PROFILES,
  VerificationStore,
} from '@svc-trust/verifications';
import { api, createApp } from './app';
import { schema } from './config';
import { checkManagement } from './doctor';
import { openStatements } from './statements/open-statements';
import { CompletionWatch } from './verifications/completion-watch';
import { WalletSide } from './wallet-side';

export const service: Service<typeof schema.settings> = {
  name: 'verifier-management',
  dataOwner: 'verifier',
  encrypted: ENCRYPTED_IN_VERIFICATIONS,
  schema,
  api,
  warnings: ({ VERIFIER_DID: did, VERIFIER_PROFILE: profile }) =>
    did === undefined && PROFILES[profile].clientIdPrefixes[0] === 'decentralized_identifier'
      ? [
          `VERIFIER_PROFILE: ${profile} names the verifier by its DID, and there is no VERIFIER_DID; set it to haip`,
        ]
      : [],
  doctor: checkManagement,
  create: async (context) => {
    const { settings } = context;
    const db = await context.openDatabase();
    const store = await VerificationStore.open(db, context.cipher);
    return createApp({
      ...context,
      identity: {
        did: settings.VERIFIER_DID,
        chain: settings.X509_CERTIFICATE_CHAIN,
        url: settings.EXTERNAL_URL,
      },
      walletSide: new WalletSide(await openCapabilities(db), namesOf(settings)[0]),
      store,
      signingKeys: await openSigningKeys(db),
      completions: new CompletionWatch(store, context.stopping, context.log),
      statements: await openStatements(context, db),
    });
  },
};
