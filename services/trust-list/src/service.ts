import { checkIdentity } from '@svc-trust/identities';
import type { Service } from '@svc-trust/service';
import { checkRegistryAccess, encryptedInStatusLists } from '@svc-trust/status-lists';
import { api, createApp } from './app';
import { schema } from './config';
import { checkListsHold, revokeReplacedLists } from './statements/current-lists';
import { signAgainWhereDue } from './statements/sign-statement';
import { openKey, openTrustList } from './trust-list';

const MAX_UPKEEP_PAUSE_MS = 30_000;

export const service: Service<typeof schema.settings> = {
  name: 'trust-list',
  dataOwner: 'trust-list',
  encrypted: encryptedInStatusLists('trust'),
  schema,
  api,
  identity: ({ TRUST_ANCHOR_DID: value, REPLACES_IDENTITY: replaces }) => ({
    setting: 'TRUST_ANCHOR_DID',
    value,
    replaces,
  }),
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
  create: async (context) => {
    const [trustList, startedAt] = [await openTrustList(context), new Date()];
    const pauseMs = Math.min(MAX_UPKEEP_PAUSE_MS, context.settings.STATEMENT_VALIDITY_SEC * 100);
    context.repeat('signing statements again', pauseMs, () => signAgainWhereDue(trustList, startedAt));
    context.repeat('revoking replaced lists', pauseMs, () => revokeReplacedLists(trustList));
    context.repeat('checking the current lists', pauseMs, () => checkListsHold(trustList));
    return createApp(trustList);
  },
};
