// A verifier registers a query here. The path and the fields are those of the Swiss government's registry.
import { canonicalJson, sha256 } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { ApiError, route, time, uuid } from '@svc-trust/http';
import { localized, QUERY, readV2Statement } from '@svc-trust/trust';
import { anyObject, didText, fields, translations } from '@svc-trust/validation';
import * as z from 'zod';
import { readClaims } from '../statements/claims';
import { issueOnce } from '../statements/issue-statement';
import type { TrustList } from '../trust-list';
import { identifySubmitter } from './submitters';

const submission = fields({
  sub: didText,
  purpose_name: translations,
  purpose_description: translations,
  scope: z.string(),
  query: anyObject,
  waitForPublication: z.boolean().optional().describe('The statement is always published at once.'),
}).meta({ id: 'NewQuerySubmission' });

const submitted = z
  .object({
    id: uuid,
    status: z.literal('PUBLICATION_SUCCEEDED'),
    publicationResult: z.object({ jti: uuid, jwt: z.string(), expiresAt: time }),
  })
  .meta({ id: 'QuerySubmission' });

const forbidden = (detail: string): ApiError => new ApiError(403, 'forbidden', detail);

export const submitQuery = route(
  {
    id: 'submitQuery',
    method: 'post',
    path: '/api/v1/trust/vqps-submissions',
    summary: "Publish a verifier's query and its purpose. The same again gives the same statement",
    security: 'verifier',
    body: submission,
    answers: { 201: { description: 'The public query statement', body: submitted } },
  },
  async (trustList: TrustList, { req, body, answer }) => {
    const submitters = identifySubmitter(req, trustList.settings);
    const { sub, purpose_name: name, purpose_description: description, scope, query } = await body();
    if (!submitters.some(({ did = sub }) => did === sub))
      throw forbidden(`sub: this key is for another DID than ${quote(sub)}`);
    const claims = readClaims(QUERY, {
      ...localized('purpose_name', name),
      ...localized('purpose_description', description),
      request: { type: 'DCQL', scope, query },
    });
    const hash = sha256(canonicalJson({ sub, claims }));
    const { _id, revokedAt, signed } = await issueOnce(
      trustList,
      { type: QUERY, format: 'jwt', subject: sub, claims },
      { keyHash: `query ${hash}`, requestHash: hash },
    );
    if (revokedAt) throw forbidden("the trust list's operator has revoked the statement of this query");
    const { token, times } = readV2Statement(JSON.parse(signed) as string, QUERY);
    const publicationResult = { jti: _id, jwt: token, expiresAt: new Date(times.exp * 1000) };
    return answer(201, { id: _id, status: 'PUBLICATION_SUCCEEDED', publicationResult });
  },
);
