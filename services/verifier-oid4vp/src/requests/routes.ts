import { quote } from '@svc-trust/encoding';
import { ApiError, pathId, roomFor, route } from '@svc-trust/http';
import { anyObject } from '@svc-trust/validation';
import * as z from 'zod';
import type { Verifier } from '../verifier';
import { buildRequestObject, requestObject, signRequestObject } from './request-object';

const SIGNED = 'application/oauth-authz-req+jwt';

export const getRequestObject = route(
  {
    id: 'getRequestObject',
    method: 'get',
    path: '/oid4vp/api/request-object/:id',
    summary: 'Read what a pending verification asks for',
    answers: {
      200: {
        description: 'The request object, signed or plain',
        body: { [SIGNED]: z.string(), 'application/json': requestObject },
      },
    },
  },
  async (verifier: Verifier, { req, answer, answerText }) => {
    const verification = await verifier.store.find(pathId(req), roomFor(req));
    if (verification?.state !== 'PENDING') {
      const detail = `the request object ${quote(pathId(req))} was not found; it may have expired or been answered`;
      throw new ApiError(404, 'authorization_request_object_not_found', detail);
    }
    const plain = buildRequestObject(verifier, verification);
    return verification.request.signing
      ? answerText(200, SIGNED, await signRequestObject(verifier, verification, plain))
      : answer(200, plain);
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
    answer(200, clientMetadata.documentFor(identity.did)),
);
