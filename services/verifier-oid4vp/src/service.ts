import { checkBroker } from '@svc-trust/events';
import { checkIdentity, KeyRing } from '@svc-trust/identities';
import type { Service } from '@svc-trust/service';
import { checkWalletRoutes, ENCRYPTED_IN_VERIFICATIONS } from '@svc-trust/verifications';
import { api, createApp } from './app';
import { schema } from './config';
import { configuredKey, openVerifier } from './verifier';

export const service: Service<typeof schema.settings> = {
  name: 'verifier-oid4vp',
  dataOwner: 'verifier',
  encrypted: ENCRYPTED_IN_VERIFICATIONS,
  schema,
  api,
  warnings: ({ OPENID_CLIENT_METADATA_FILE: metadata }) =>
    metadata?.warnings.map((warning) => `OPENID_CLIENT_METADATA_FILE: ${warning}`) ?? [],
  doctor: async (context) => {
    const { settings } = context;
    const { EXTERNAL_URL, VERIFIER_DID } = settings;
    const findings = await Promise.all([
      checkBroker(settings),
      EXTERNAL_URL ? checkWalletRoutes(context, EXTERNAL_URL, VERIFIER_DID) : [],
      checkIdentity(context, ['VERIFIER_DID', VERIFIER_DID], async () => [
        configuredKey(settings, await KeyRing.open(settings)),
      ]),
    ]);
    return findings.flat();
  },
  create: async (context) => createApp(await openVerifier(context)),
};
