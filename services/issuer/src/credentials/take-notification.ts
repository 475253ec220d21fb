import { matchesHash } from '@svc-trust/crypto';
import { ApiError, route } from '@svc-trust/http';
import * as z from 'zod';
import { authenticateWallet } from '../grants/authenticate-wallet';
import type { Issuer } from '../issuer';
import { walletEvent } from '../offers/schemas';
import { withOthers } from '../offers/store';
import { failAs } from '../wallet-errors';

const notification = z
  .object({ notification_id: z.string(), event: walletEvent })
  .meta({ id: 'Notification' });

/** The wallet's word on what became of the credential. It is recorded, and changes no status. */
export const notify = route(
  {
    id: 'notify',
    method: 'post',
    path: '/oid4vci/api/notification',
    summary: 'Say what became of the credential',
    security: 'wallet',
    body: notification,
    answers: { 204: { description: 'Recorded' } },
  },
  async (issuer: Issuer, { req, res, body, answer }) => {
    const { _id, issued } = await authenticateWallet(issuer, req, res, 'notification');
    const { notification_id: id, event } = await failAs('invalid_notification_request', body);
    if (!withOthers(issued).some(({ notificationIdHash }) => matchesHash(id, notificationIdHash))) {
      throw new ApiError(
        400,
        'invalid_notification_id',
        'notification_id: it was not issued with this access token',
      );
    }
    await issuer.offers.updateOne({ _id }, { $set: { notification: { event, at: new Date() } } });
    return answer(204);
  },
);
