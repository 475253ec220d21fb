import type { RequestHandler } from 'express';
import type { Issuer } from '../issuer';

export function grantNonce({ nonces }: Issuer): RequestHandler {
  return async (_req, res) => {
    const [proofNonce, dpopNonce] = await Promise.all([nonces.create('proof'), nonces.create('dpop')]);
    res.set('dpop-nonce', dpopNonce).json({ c_nonce: proofNonce });
  };
}
