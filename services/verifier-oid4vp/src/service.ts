import type { Service } from '@svc-trust/service';
import { ENCRYPTED_IN_VERIFICATIONS } from '@svc-trust/verifications';
import { api, createApp } from './app';
import { schema } from './config';
import { checkVerifier } from './doctor';
import { openVerifier } from './verifier';

export const service: Service<typeof schema.settings> = {
  name: 'verifier-oid4vp',
  dataOwner: 'verifier',
  encrypted: ENCRYPTED_IN_VERIFICATIONS,
  schema,
  api,
  warnings: ({ OPENID_CLIENT_METADATA_FILE: metadata }) =>
    metadata?.warnings.map((warning) => `OPENID_CLIENT_METADATA_FILE: ${warning}`) ?? [],
  identity: ({ VERIFIER_DID: value, REPLACES_IDENTITY: replaces }) => ({
    setting: 'VERIFIER_DID',
    value,
    replaces,
  }),
  doctor: checkVerifier,
  create: async (context) => createApp(await openVerifier(context)),
};
