import { examineIdentity } from '@svc-trust/identities';
import type { Service } from '@svc-trust/service';
import { examineRegistryAccess } from '@svc-trust/status-lists';
import { createApp } from './app';
import { schema } from './config';
import { openKey, openTrustList } from './trust-list';

export const service: Service<typeof schema.settings> = {
  name: 'trust-list',
  dataOwner: 'trust-list',
  schema,
  examine: async (examination) => {
    const { settings } = examination;
    const findings = await Promise.all([
      examineIdentity(examination, ['TRUST_ANCHOR_DID', settings.TRUST_ANCHOR_DID], async () => [
        await openKey(settings),
      ]),
      examineRegistryAccess(examination),
    ]);
    return findings.flat();
  },
  create: async (context) => createApp(await openTrustList(context)),
};
