import { checkIdentity } from '@svc-trust/identities';
import type { Service } from '@svc-trust/service';
import { checkRegistryAccess, encryptedInStatusLists } from '@svc-trust/status-lists';
import { api, createApp } from './app';
import { schema } from './config';
import { openKey, openTrustList } from './trust-list';

export const service: Service<typeof schema.settings> = {
  name: 'trust-list',
  dataOwner: 'trust-list',
  encrypted: encryptedInStatusLists('trust'),
  schema,
  api,
  doctor: async (context) => {
    const { settings } = context;
    const findings = await Promise.all([
      checkIdentity(context, ['TRUST_ANCHOR_DID', settings.TRUST_ANCHOR_DID], async () => [
        await openKey(settings),
      ]),
      checkRegistryAccess(context),
    ]);
    return findings.flat();
  },
  create: async (context) => createApp(await openTrustList(context)),
};
