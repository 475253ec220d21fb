import { authorizationOf, bearerTokenOf, invalidToken, traceOf } from '@svc-trust/http';
import type { Request, Response } from 'express';
import type { Issuer } from '../issuer';
import type { Offer } from '../offers/store';
import { verifyDpop } from './dpop';
import { findGrant } from './grant';

/** The offer that the request's access token belongs to. */
export async function authenticateWallet(
  issuer: Issuer,
  req: Request,
  res: Response,
  endpoint: string,
): Promise<Offer> {
  const authorization = authorizationOf(req);
  const saysDpop = authorization?.scheme === 'dpop';
  const accessToken = saysDpop ? authorization.value : bearerTokenOf(req, 'access token');
  const found = await findGrant(issuer, accessToken, traceOf(res));
  if (!found) {
    throw invalidToken('the access token is unknown or has expired', saysDpop ? 'DPoP' : 'Bearer');
  }
  const { grant, offer } = found;
  const thumbprint = grant.dpopThumbprint;
  if (thumbprint === undefined) {
    if (saysDpop)
      throw invalidToken('the access token is not bound to a key; send it as Authorization: Bearer');
    return offer;
  }
  // RFC 9449 section 7.2: a bound token must never pass as a bearer token.
  if (!saysDpop)
    throw invalidToken(
      'the access token is bound to a key; send it as Authorization: DPoP, with a proof',
      'DPoP',
    );
  await verifyDpop(issuer, req, res, { endpoint, bound: { accessToken, thumbprint } });
  return offer;
}
