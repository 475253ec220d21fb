import { matchesHash } from '@svc-trust/crypto';
import { ApiError, readJson } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import * as z from 'zod';
import { authenticateWallet } from '../grants/authenticate-wallet';
import type { Issuer } from '../issuer';
import { withOthers } from '../offers/store';
import { failAs } from '../wallet-errors';

const notification = z.object({
  notification_id: z.string(),
  event: z.enum(['credential_accepted', 'credential_failure', 'credential_deleted']),
});

/** The wallet's word on what became of the credential. It is recorded, and changes no status. */
export function takeNotification(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const { _id, issued } = await authenticateWallet(issuer, req, res, 'notification');
    const { notification_id: id, event } = await failAs('invalid_notification_request', () =>
      readJson(req, notification),
    );
    if (!withOthers(issued).some(({ notificationIdHash }) => matchesHash(id, notificationIdHash))) {
      throw new ApiError(
        400,
        'invalid_notification_id',
        'notification_id: it was not issued with this access token',
      );
    }
    await issuer.offers.updateOne({ _id }, { $set: { notification: { event, at: new Date() } } });
    res.status(204).end();
  };
}
