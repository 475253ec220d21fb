import { quote } from '@svc-trust/encoding';
import {
  ApiError,
  type Call,
  FORM_MEDIA_TYPE,
  invalidRequest,
  pathId,
  readForm,
  memoryBudgetOf,
  route,
  type Answered,
} from '@svc-trust/http';
import { anyObject } from '@svc-trust/validation';
import type { Verification } from '@svc-trust/verifications';
import type { Request } from 'express';
import * as z from 'zod';
import type { Verifier } from '../verifier';
import { browserRequests, buildBrowserRequests } from './browser-requests';
import { buildRequestObject, requestObject } from './request-object';
import { signRequest } from './sign-request';

export const REQUEST_PATH = '/oid4vp/api/request-object/:id';
const SIGNED = 'application/oauth-authz-req+jwt';
const MAX_FORM_BYTES = 64 * 1024;
const MAX_WALLET_NONCE_LENGTH = 1024;

const answers = {
  200: {
    description: 'The request object, signed or plain',
    body: { [SIGNED]: z.string(), 'application/json': requestObject },
  },
};

const notFound = (detail: string): ApiError =>
  new ApiError(404, 'authorization_request_object_not_found', detail);

async function findRequest({ store }: Verifier, req: Request): Promise<Verification> {
  const verification = await store.find(pathId(req), memoryBudgetOf(req));
  if (verification?.state === 'PENDING') return verification;
  throw notFound(
    `the request object ${quote(pathId(req))} was not found; it may have expired or been answered`,
  );
}

async function answerWithRequest(
  verifier: Verifier,
  { req, answer, answerText }: Pick<Call<{ answers: typeof answers }>, 'req' | 'answer' | 'answerText'>,
  walletNonce?: string,
): Promise<Answered> {
  const verification = await findRequest(verifier, req);
  const plain = { ...buildRequestObject(verifier, verification), wallet_nonce: walletNonce };
  return verification.request.signing
    ? answerText(200, SIGNED, await signRequest(verifier.identity, verification, plain))
    : answer(200, plain);
}

export const getRequestObject = route(
  {
    id: 'getRequestObject',
    method: 'get',
    path: REQUEST_PATH,
    summary: 'Read what a pending verification asks for',
    answers,
  },
  (verifier: Verifier, call) => answerWithRequest(verifier, call),
);

export const postForRequestObject = route(
  {
    id: 'postForRequestObject',
    method: 'post',
    path: REQUEST_PATH,
    summary: "Read it with the wallet's own nonce in it, as request_uri_method=post allows",
    body: {
      [FORM_MEDIA_TYPE]: z.object({
        wallet_nonce: z.string().max(MAX_WALLET_NONCE_LENGTH).optional(),
        wallet_metadata: z.string().optional().describe('The request is the same whatever it says.'),
      }),
    },
    answers,
  },
  async (verifier: Verifier, call) => {
    const [nonce, another] = (await readForm(call.req, { maxBytes: MAX_FORM_BYTES })).getAll('wallet_nonce');
    if (another !== undefined) throw invalidRequest('wallet_nonce: is given more than once');
    if (nonce && nonce.length > MAX_WALLET_NONCE_LENGTH)
      throw invalidRequest(`wallet_nonce: exceeds the limit of ${MAX_WALLET_NONCE_LENGTH} characters`);
    return answerWithRequest(verifier, call, nonce || undefined);
  },
);

export const getBrowserRequests = route(
  {
    id: 'getBrowserRequests',
    method: 'get',
    path: `${REQUEST_PATH}/digital-credentials`,
    summary: 'Read it as the digital option of navigator.credentials.get',
    answers: { 200: { description: 'One request for each protocol', body: browserRequests } },
  },
  async (verifier: Verifier, { req, answer }) => {
    const verification = await findRequest(verifier, req);
    const { origin } = verification.request;
    if (!origin)
      throw notFound('this verification was created without an origin, so a browser cannot answer it');
    return answer(200, { requests: await buildBrowserRequests(verifier, verification, origin) });
  },
);

export const getClientMetadata = route(
  {
    id: 'getClientMetadata',
    method: 'get',
    path: '/oid4vp/api/openid-client-metadata.json',
    summary: "Read the verifier's name, logo and algorithms",
    answers: { 200: { description: 'The client metadata', body: anyObject } },
  },
  ({ clientMetadata, identity }: Verifier, { answer }) =>
    answer(200, clientMetadata.documentFor(identity.name)),
);
