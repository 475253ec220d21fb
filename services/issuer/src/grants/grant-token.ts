import { quote } from '@svc-trust/encoding';
import { ApiError, FORM_MEDIA_TYPE, invalidRequest, readOAuthForm, route, traceOf } from '@svc-trust/http';
import * as z from 'zod';
import { WalletCall } from '../credentials/wallet-call';
import type { Issuer } from '../issuer';
import { verifyDpop } from './dpop';
import { createGrant } from './grant';
import { codeIsGone, offerForCode, PRE_AUTHORIZED_GRANT } from './pre-authorized-code';

const tokenRequest = z.object({
  grant_type: z.literal(PRE_AUTHORIZED_GRANT),
  'pre-authorized_code': z.string(),
  tx_code: z.string().optional(),
});

const walletToken = z
  .object({ access_token: z.string(), token_type: z.enum(['BEARER', 'DPoP']), expires_in: z.int() })
  .meta({ id: 'WalletToken' });

export const grantToken = route(
  {
    id: 'grantToken',
    method: 'post',
    path: '/oid4vci/api/token',
    summary: 'Trade the pre-authorized code for an access token, once',
    headers: { DPoP: z.string() },
    body: { [FORM_MEDIA_TYPE]: tokenRequest },
    answers: { 200: { description: 'The token', body: walletToken } },
  },
  async (issuer: Issuer, { req, res, answer }) => {
    const trace = traceOf(res);
    const form = await readOAuthForm(req, tokenRequest);
    if (!form.grant_type) throw invalidRequest(`grant_type: is required; use ${PRE_AUTHORIZED_GRANT}`);
    if (form.grant_type !== PRE_AUTHORIZED_GRANT) {
      const detail = `grant_type: ${quote(form.grant_type)} is not supported; use ${PRE_AUTHORIZED_GRANT}`;
      throw new ApiError(400, 'unsupported_grant_type', detail);
    }
    const code = form['pre-authorized_code'];
    if (!code) throw invalidRequest('pre-authorized_code: is required');
    // DPoP comes first: a wallet that is only sent back for a nonce must keep its code and its tries.
    const usesDpop = issuer.settings.DPOP_REQUIRED || req.get('dpop') !== undefined;
    const dpopThumbprint = usesDpop ? await verifyDpop(issuer, req, res, { endpoint: 'token' }) : undefined;

    const offer = await offerForCode(issuer, code, form.tx_code, trace);
    new WalletCall({ req, res }).checkStillWaiting();
    const granted = await createGrant(issuer, offer, dpopThumbprint, trace);
    if (!granted) throw codeIsGone();
    return answer(200, {
      access_token: granted.accessToken,
      // The type is case-insensitive by RFC 6749, but wallets in the field accept this spelling alone.
      token_type: usesDpop ? 'DPoP' : 'BEARER',
      expires_in: granted.lifetimeSec,
    });
  },
);
