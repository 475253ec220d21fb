import { time, uuid } from '@svc-trust/http';
import { displayText, fields } from '@svc-trust/validation';
import * as z from 'zod';
import { APIS } from './store';

const apis = z.array(z.enum(APIS).meta({ id: 'Subscription' }));

export const newApplication = fields({ name: displayText, subscriptions: apis.min(1) }).meta({
  id: 'NewApplication',
});

export const applicationChange = fields({
  name: displayText.optional(),
  subscriptions: apis.optional(),
}).meta({ id: 'ApplicationChange' });

export const shownApplication = z
  .object({ id: uuid, partner_id: uuid, name: displayText, subscriptions: apis, created_at: time })
  .meta({ id: 'Application' });

export const applicationWithCredentials = shownApplication
  .extend({
    customer_key: z.string(),
    customer_secret: z.string(),
    bootstrap_refresh_token: z.string(),
    access_token: z.string(),
  })
  .meta({ id: 'ApplicationWithCredentials' });
