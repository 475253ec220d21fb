import { importPublicJwk, parseJwt, sha256, thumbprintOf } from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import type { Request, Response } from 'express';
import type { Issuer } from '../issuer';
import { endpointUrl } from '../metadata/metadata';
import { failAs } from '../wallet-errors';
import { checkPossession } from './possession';

export interface DpopUse {
  endpoint: string;
  /** Given at the endpoints that take an access token. */
  bound?: { accessToken: string; thumbprint: string };
}

/**
 * Verifies a DPoP proof (RFC 9449) and returns its key's thumbprint. Each proof uses up a nonce, which is
 * what stops a replay, and each answer brings the next one.
 */
export async function verifyDpop(issuer: Issuer, req: Request, res: Response, use: DpopUse): Promise<string> {
  // The token endpoint refuses as an authorization server does, the others as a resource server.
  const refuse = (code: string, detail: string): ApiError =>
    use.bound
      ? new ApiError(401, code, detail, {
          'www-authenticate': `DPoP error="${code}", algs="${issuer.identity.profile.clientAlgorithms.join(' ')}"`,
        })
      : new ApiError(400, code, detail);

  res.set('dpop-nonce', await issuer.nonces.create('dpop'));
  try {
    const { thumbprint, nonce } = readProof(issuer, req, use);
    if (await issuer.nonces.use('dpop', nonce)) return thumbprint;
    throw refuse(
      'use_dpop_nonce',
      "the DPoP proof needs an unused nonce; use the one in this answer's DPoP-Nonce header",
    );
  } catch (error) {
    throw error instanceof FormatError ? refuse('invalid_dpop_proof', error.message) : error;
  }
}

/** A pushed request's proof only names the key for its code. A replay gains nothing, so it needs no nonce. */
export function dpopKeyOfPushedRequest(issuer: Issuer, req: Request): Promise<string> {
  return failAs('invalid_dpop_proof', () => readProof(issuer, req, { endpoint: 'par' }).thumbprint);
}

function readProof(
  { settings, identity }: Issuer,
  req: Request,
  { endpoint, bound }: DpopUse,
): { thumbprint: string; nonce: unknown } {
  const what = 'the DPoP proof';
  const header = req.get('dpop');
  if (header === undefined) throw new FormatError('this request needs a DPoP header');
  const jwt = parseJwt(header, what);
  const key = importPublicJwk(jwt.header.jwk, `the jwk of ${what}`);
  checkPossession(jwt, key, {
    what,
    typ: 'dpop+jwt',
    algorithms: identity.profile.clientAlgorithms,
    clockSkewSec: settings.CLOCK_SKEW_SEC,
  });

  const { jti, htm, htu, ath, nonce } = jwt.payload;
  if (typeof jti !== 'string' || jti === '') throw new FormatError(`${what} has no jti`);
  if (htm !== req.method) throw new FormatError(`${what} has htm ${quote(htm)}, not "${req.method}"`);
  const url = endpointUrl(identity.url, endpoint);
  const target = typeof htu === 'string' ? URL.parse(htu) : null;
  if (!target || target.origin + target.pathname.replace(/\/$/, '') !== url) {
    throw new FormatError(`${what} has htu ${quote(htu)}, not ${quote(url)}`);
  }
  const thumbprint = thumbprintOf(key);
  if (bound) {
    // Some wallets pad the hash.
    const hash = sha256(bound.accessToken);
    if (ath !== hash && ath !== `${hash}=`)
      throw new FormatError(`${what} has an ath that is not the access token's hash`);
    if (thumbprint !== bound.thumbprint)
      throw new FormatError(`${what} is not made with the key that the token is bound to`);
  }
  return { thumbprint, nonce };
}
