import { sha256 } from '@svc-trust/crypto';
import { authorizationOf, bearerTokenOf, invalidToken, traceOf } from '@svc-trust/http';
import type { Request, Response } from 'express';
import type { Issuer } from '../issuer';
import { findOffer } from '../offers/phases';
import type { Offer } from '../offers/store';
import { verifyDpop } from './dpop';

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
  const offer = await findOffer(issuer, 'access.tokenHash', sha256(accessToken), traceOf(res));
  if (!offer?.access || offer.access.expiresAt <= new Date()) {
    throw invalidToken('the access token is unknown or has expired', saysDpop ? 'DPoP' : 'Bearer');
  }
  const thumbprint = offer.access.dpopThumbprint;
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
