import { matchesHash } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import {
  admissionOf,
  ApiError,
  findPageInParts,
  optionalQuery,
  pageOf,
  PAGING,
  pathId,
  type QueryParameter,
  memoryBudgetOf,
  route,
} from '@svc-trust/http';
import type { ReadableVerification, StoredVerification, Verification } from '@svc-trust/verifications';
import { query as inQuery } from 'express-validator';
import * as z from 'zod';
import type { Management } from '../management';
import { reference } from './create-request';
import { shownVerification, showVerification, VERIFICATIONS } from './show-verification';

const MAX_WAIT_SEC = 30;
const TOO_LARGE_TO_LIST =
  'credential_subject_data: it is too large for a listing; read the verification by its id';

const wait = optionalQuery(
  z
    .number()
    .min(0)
    .max(MAX_WAIT_SEC)
    .describe('Holds the answer for up to this many seconds while the verification is pending.'),
  (chain) =>
    chain
      .isFloat({ min: 0, max: MAX_WAIT_SEC })
      .withMessage(`must be 0 to ${MAX_WAIT_SEC} seconds`)
      .toFloat(),
);

const include = optionalQuery(z.literal('evidence'), (chain) =>
  chain.equals('evidence').withMessage('must be "evidence"'),
);

const responseCode: QueryParameter<string | undefined> = {
  schema: z
    .string()
    .optional()
    .describe(
      'The code that the browser brought back. With a redirect_uri, the claims are withheld without it.',
    ),
  // An empty code is a wrong code, so that a caller who passes on what a browser sent cannot skip the check.
  chain: (name) => inQuery(name).optional().isString().withMessage('must be given once'),
};

const notFound = (id: string): ApiError =>
  new ApiError(
    404,
    null,
    `The verification with the identifier ${quote(id)} was not found; it may have expired`,
  );

export const getVerification = route(
  {
    id: 'getVerification',
    method: 'get',
    path: `${VERIFICATIONS}/:id`,
    summary: 'Read a verification and its result',
    query: { include, wait, response_code: responseCode },
    answers: { 200: { description: 'The verification', body: shownVerification } },
  },
  async ({ store, completions, settings }: Management, { req, res, query, answer }) => {
    const options = await query();
    const id = pathId(req);
    const { wait: seconds } = options;
    if (seconds && (await store.pendingUntil(id))) {
      await admissionOf(req).whileIdle(req, () => completions.waitFor(id, seconds * 1000, res));
    }
    const wanted = { withEvidence: options.include === 'evidence' };
    const found = await store.find(id, memoryBudgetOf(req), wanted);
    const verification = found && (await store.withLargeResult(found, memoryBudgetOf(req), wanted));
    if (!verification) throw notFound(id);
    return answer(200, showVerification(releaseTo(options.response_code, verification), settings));
  },
);

const referenceQuery: QueryParameter<string> = {
  schema: reference,
  chain: (name) =>
    inQuery(name)
      .isString()
      .withMessage('is required, once')
      .bail()
      .notEmpty()
      .withMessage('must not be empty'),
};

export const listVerifications = route(
  {
    id: 'listVerifications',
    method: 'get',
    path: VERIFICATIONS,
    summary: 'Find the verifications that have a reference',
    query: { reference: referenceQuery, ...PAGING },
    answers: { 200: pageOf(shownVerification) },
  },
  async ({ store, settings }: Management, { req, query, answerInParts }) => {
    const { reference: wanted, ...paging } = await query();
    const show = (stored: StoredVerification): z.output<typeof shownVerification> => {
      const verification = store.decrypt(stored as ReadableVerification);
      const shown = showVerification(releaseTo(undefined, verification), settings);
      return stored.large?.claims
        ? { ...shown, warnings: [...(shown.warnings ?? []), TOO_LARGE_TO_LIST] }
        : shown;
    };
    return answerInParts(
      200,
      await findPageInParts(
        paging,
        store.collection,
        store.withReference(wanted),
        show,
        memoryBudgetOf(req),
        { evidence: 0, outbox: 0 },
      ),
    );
  },
);

/** In the same-device flow, only the browser that the wallet returned to has the code, and gets the claims. */
function releaseTo(code: string | undefined, verification: Verification): Verification {
  const { request, responseCodeHash, walletResponse } = verification;
  if (code !== undefined) {
    if (responseCodeHash && matchesHash(code, responseCodeHash)) return verification;
    throw new ApiError(
      403,
      'invalid_response_code',
      'response_code: it is not the code that was given to the wallet',
    );
  }
  if (!request.redirectUri || !walletResponse) return verification;
  return {
    ...verification,
    walletResponse: { ...walletResponse, credential_subject_data: null },
    evidence: undefined,
  };
}

export const deleteVerification = route(
  {
    id: 'deleteVerification',
    method: 'delete',
    path: `${VERIFICATIONS}/:id`,
    summary: 'Erase a verification',
    answers: { 204: { description: 'Erased' } },
  },
  async ({ store }: Management, { req, answer }) => {
    if (!(await store.erase(pathId(req)))) throw notFound(pathId(req));
    return answer(204);
  },
);
