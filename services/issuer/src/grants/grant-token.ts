import { quote } from '@svc-trust/encoding';
import { ApiError, FORM_MEDIA_TYPE, invalidRequest, readOAuthForm, route } from '@svc-trust/http';
import * as z from 'zod';
import { checkDpopAttestation } from '../attestations/dpop-attestation';
import { ATTESTATION_HEADERS, authenticateClient } from '../attestations/wallet-attestation';
import { DETAILS_TYPE } from '../authorization/requested-types';
import { WalletCall } from '../credentials/wallet-call';
import type { Issuer } from '../issuer';
import { redeemCode } from './authorization-code';
import { verifyDpop } from './dpop';
import { createGrant, type Tokens, type Wallet } from './grant';
import { codeIsGone, offerForCode, PRE_AUTHORIZED_GRANT } from './pre-authorized-code';
import { refresh } from './refresh-token';

/** Each with the parameter that holds its secret. */
const GRANT_TYPES = {
  [PRE_AUTHORIZED_GRANT]: 'pre-authorized_code',
  authorization_code: 'code',
  refresh_token: 'refresh_token',
} as const;
type GrantType = keyof typeof GRANT_TYPES;

const tokenRequest = z.object({
  grant_type: z.enum(Object.keys(GRANT_TYPES)),
  client_id: z.string().optional(),
  'pre-authorized_code': z.string().optional(),
  tx_code: z.string().optional(),
  code: z.string().optional(),
  code_verifier: z.string().optional(),
  redirect_uri: z.string().optional(),
  refresh_token: z.string().optional(),
});
type Form = Partial<Record<keyof typeof tokenRequest.shape, string>>;

const walletToken = z
  .object({
    access_token: z.string(),
    token_type: z.enum(['BEARER', 'DPoP']),
    expires_in: z.int(),
    refresh_token: z.string().optional().describe('For a renewable type, if the wallet has proven a key.'),
    authorization_details: z
      .array(
        z.object({
          type: z.string(),
          credential_configuration_id: z.string(),
          credential_identifiers: z.array(z.string()),
        }),
      )
      .optional(),
  })
  .meta({ id: 'WalletToken' });

export function grantTypesOf({ signIn, identity: { metadata } }: Issuer): GrantType[] {
  const isRenewable = [...metadata.listed.values()].some((type) => type.isRenewable);
  return [
    PRE_AUTHORIZED_GRANT,
    ...(signIn ? (['authorization_code'] as const) : []),
    ...(isRenewable ? (['refresh_token'] as const) : []),
  ];
}

export const grantToken = route(
  {
    id: 'grantToken',
    method: 'post',
    path: '/oid4vci/api/token',
    summary: 'Trade a code or a refresh token for an access token, once',
    headers: { DPoP: z.string(), ...ATTESTATION_HEADERS },
    body: { [FORM_MEDIA_TYPE]: tokenRequest },
    answers: { 200: { description: 'The token', body: walletToken } },
  },
  async (issuer: Issuer, { req, res, answer }) => {
    const form = await readOAuthForm(req, tokenRequest);
    const supported = grantTypesOf(issuer);
    if (!form.grant_type) throw invalidRequest(`grant_type: is required; use ${supported.join(' or ')}`);
    const grantType = supported.find((name) => name === form.grant_type);
    if (!grantType) {
      const detail = `grant_type: ${quote(form.grant_type)} is not supported; use ${supported.join(' or ')}`;
      throw new ApiError(400, 'unsupported_grant_type', detail);
    }
    const secret = form[GRANT_TYPES[grantType]];
    if (!secret) throw invalidRequest(`${GRANT_TYPES[grantType]}: is required`);
    // DPoP comes first: a wallet that is only sent back for a nonce must keep its code, its tries and its attestation's proof.
    const usesDpop = issuer.identity.profile.needsDpop || req.get('dpop') !== undefined;
    const dpopThumbprint = usesDpop ? await verifyDpop(issuer, req, res, { endpoint: 'token' }) : undefined;
    const wallet = { ...(await authenticateClient(issuer, { req, res }, form.client_id)), dpopThumbprint };

    const request = { grantType, secret, form, dpopProof: req.get('dpop') } as const;
    const tokens = await trade(issuer, request, wallet, new WalletCall({ req, res }));
    return answer(200, {
      access_token: tokens.accessToken,
      // The type is case-insensitive by RFC 6749, but wallets in the field accept this spelling alone.
      token_type: usesDpop ? 'DPoP' : 'BEARER',
      expires_in: tokens.lifetimeSec,
      refresh_token: tokens.refreshToken,
      authorization_details: tokens.detailsFor?.map((id) => ({
        type: DETAILS_TYPE,
        credential_configuration_id: id,
        credential_identifiers: [id],
      })),
    });
  },
);

async function trade(
  issuer: Issuer,
  {
    grantType,
    secret,
    form,
    dpopProof,
  }: { grantType: GrantType; secret: string; form: Form; dpopProof?: string },
  wallet: Wallet,
  call: WalletCall,
): Promise<Tokens> {
  if (grantType === 'refresh_token') return refresh(issuer, secret, wallet, call);
  if (grantType === 'authorization_code')
    return redeemCode(
      issuer,
      { code: secret, codeVerifier: form.code_verifier, redirectUri: form.redirect_uri },
      wallet,
      call,
    );
  const offer = await offerForCode(issuer, secret, form.tx_code, call.trace);
  await checkDpopAttestation(issuer, offer, dpopProof, call);
  call.checkStillWaiting();
  const tokens = await createGrant(issuer, offer, wallet, call.trace);
  if (!tokens) throw codeIsGone();
  return tokens;
}
