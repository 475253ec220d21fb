import { ApiError, FORM_MEDIA_TYPE, invalidRequest, readOAuthForm, route, traceOf } from '@svc-trust/http';
import * as z from 'zod';
import { ATTESTATION_HEADERS, authenticateClient } from '../attestations/wallet-attestation';
import { dpopKeyOfPushedRequest } from '../grants/dpop';
import type { Issuer } from '../issuer';
import { providerOf, REQUEST_URI_SEC } from './sign-in';
import { authorizationParameters, takeRequest } from './take-request';

export const pushRequest = route(
  {
    id: 'pushAuthorizationRequest',
    method: 'post',
    path: '/oid4vci/api/par',
    summary: 'Push an authorization request (RFC 9126)',
    headers: { DPoP: z.string(), ...ATTESTATION_HEADERS },
    body: { [FORM_MEDIA_TYPE]: authorizationParameters },
    answers: {
      201: {
        description: 'Open the authorization endpoint with this',
        body: z.object({ request_uri: z.string(), expires_in: z.int() }).meta({ id: 'PushedRequest' }),
      },
    },
  },
  async (issuer: Issuer, { req, res, answer }) => {
    providerOf(issuer);
    const form = await readOAuthForm(req, authorizationParameters);
    const proven = req.get('dpop') === undefined ? undefined : await dpopKeyOfPushedRequest(issuer, req);
    const client = await authenticateClient(issuer, { req, res }, form.client_id);
    if (form.request_uri !== undefined) throw invalidRequest('request_uri: a pushed request must have none');
    if (proven && (form.dpop_jkt ?? proven) !== proven)
      throw new ApiError(
        400,
        'invalid_dpop_proof',
        "dpop_jkt: it is not the thumbprint of the DPoP proof's key",
      );
    const { requestUri } = await takeRequest(
      issuer,
      { ...form, ...(proven && { dpop_jkt: proven }) },
      client,
      traceOf(res),
    );
    return answer(201, { request_uri: requestUri, expires_in: REQUEST_URI_SEC });
  },
);
