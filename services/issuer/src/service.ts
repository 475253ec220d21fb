import type { Service } from '@svc-trust/runtime';
import { createApp } from './app';
import { schema } from './config';
import { openIssuer } from './issuer';
import { expireOffers } from './offers/phases';

const EXPIRY_PAUSE_MS = 2000;

export const service: Service<typeof schema.settings> = {
  name: 'issuer',
  dataOwner: 'issuer',
  schema,
  create: async (context) => {
    const issuer = await openIssuer(context);
    context.repeat('expiring offers', EXPIRY_PAUSE_MS, () => expireOffers(issuer));
    return createApp(issuer);
  },
};
