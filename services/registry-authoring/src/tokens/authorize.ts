import { sha256 } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { ApiError, bearerTokenOf, invalidToken, pathId } from '@svc-trust/http';
import type { Request } from 'express';
import type { AuthoringApi } from '../applications/store';
import { partnerInPath } from '../partners/store';
import type { Registry } from '../registry';

/** Who acts on a partner's entries: one of its applications, or without one the operator. */
export interface Author {
  partnerId: string;
  applicationId?: string;
}

/** For routes under /management, whose guard has checked the operator token. */
export async function operatorAsAuthor({ partners }: Registry, req: Request): Promise<Author> {
  return { partnerId: (await partnerInPath(partners, req))._id };
}

/** The application that may use this API for the partner in the path. */
export async function authorize(registry: Registry, req: Request, api: AuthoringApi): Promise<Author> {
  const _id = sha256(bearerTokenOf(req, 'access token'));
  const token = await registry.tokens.findOne({ _id, kind: 'access', expiresAt: { $gt: new Date() } });
  if (!token) throw invalidToken('the access token is unknown or has expired; get a new one at /oauth/token');
  const application = await registry.applications.findOne({ customerKey: token.customerKey });
  if (
    !application ||
    !(await registry.partners.findOne({ _id: application.partnerId }, { projection: { _id: 1 } }))
  ) {
    throw invalidToken("the access token's application was deleted, or its credentials were replaced");
  }
  await registry.limitApplication(application._id);

  const partnerId = pathId(req, 'partner');
  if (partnerId !== application.partnerId) {
    throw new ApiError(
      403,
      'forbidden',
      `the access token does not belong to the partner ${quote(partnerId)}`,
    );
  }
  const subscription = application.subscriptions[api];
  if (!subscription)
    throw new ApiError(403, 'insufficient_scope', `the application is not subscribed to the ${api} API`);
  if (token.subscriptions[api] !== subscription) {
    const detail = `the access token is older than the subscription to the ${api} API; get a new one at /oauth/token`;
    throw new ApiError(403, 'insufficient_scope', detail);
  }
  return { partnerId, applicationId: application._id };
}
