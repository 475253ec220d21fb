import { route } from '@svc-trust/http';
import * as z from 'zod';
import type { Issuer } from '../issuer';

export const grantNonce = route(
  {
    id: 'grantNonce',
    method: 'post',
    path: '/oid4vci/api/nonce',
    summary: 'Get a nonce for key proofs, and in the header DPoP-Nonce one for DPoP',
    answers: {
      200: { description: 'The nonce', body: z.object({ c_nonce: z.string() }).meta({ id: 'Nonce' }) },
    },
  },
  async ({ nonces }: Issuer, { res, answer }) => {
    const [proofNonce, dpopNonce] = await Promise.all([nonces.create('proof'), nonces.create('dpop')]);
    res.set('dpop-nonce', dpopNonce);
    return answer(200, { c_nonce: proofNonce });
  },
);
