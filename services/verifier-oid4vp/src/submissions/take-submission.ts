import { Refusal } from '@svc-trust/credentials';
import { randomToken, sha256 } from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';
import {
  admissionOf,
  ApiError,
  FORM_MEDIA_TYPE,
  pathId,
  readForm,
  roomFor,
  route,
  tooLarge,
  traceOf,
} from '@svc-trust/http';
import { type Outcome, PROFILES, type Verification } from '@svc-trust/verifications';
import type { Request } from 'express';
import * as z from 'zod';
import { checkDcqlResponse } from '../presentations/check-dcql-response';
import { checkExchangeResponse } from '../presentations/check-exchange-response';
import type { SubmissionContext } from '../presentations/check-presentation';
import type { Verifier } from '../verifier';
import { readSubmission, type Submission, submissionForm } from './read-submission';
import { rejectionOutcome } from './rejection';

const EVIDENCE_SLACK_BYTES = 1024;

const acknowledgement = z.object({ redirect_uri: z.string().optional() }).optional();

export const submitResponse = route(
  {
    id: 'submitResponse',
    method: 'post',
    path: '/oid4vp/api/request-object/:id/response-data',
    summary: 'Present credentials, or decline. Exactly one submission decides the result',
    headers: {
      'SVC-API-Version': z
        .enum(['1', '2'])
        .describe('1 is Presentation Exchange and 2 is DCQL. Without it, the fields decide.'),
    },
    body: { [FORM_MEDIA_TYPE]: submissionForm },
    answers: {
      200: {
        description: 'Taken. In the profile svc there is no body unless the verification has a redirect_uri',
        body: acknowledgement,
      },
    },
  },
  async (verifier: Verifier, { req, res, answer }) => {
    const { store, outbox, settings, results } = verifier;
    const { MAX_SUBMISSION_BYTES: maxBytes } = settings;
    const form = await asFields(() => readForm(req, { maxBytes, what: 'the submission' }));
    // Taken once the body is here: a wallet must not gain an old status list by sending slowly.
    const arrivedAt = performance.now();
    const verification = await findPending(verifier, req);
    const submission = await asFields(() =>
      readSubmission(form, req.get(settings.API_VERSION_HEADER), verification, {
        maxInflatedBytes: maxBytes,
        onGrowth: (bytes) => admissionOf(req).reserveMemory(req, bytes),
      }),
    );
    const dependingOn: SubmissionContext['dependingOn'] = (party, step) =>
      admissionOf(req).dependingOn(req, party, step);
    const outcome = await decide(submission, { verifier, verification, arrivedAt, dependingOn });

    const { error_code: code, error_description: description } = outcome.walletResponse;
    const isRefused = code !== null && submission.kind !== 'rejection';
    const responseCode = verification.request.redirectUri && !isRefused ? randomToken() : undefined;
    const expiresAt = new Date(Date.now() + settings.VERIFICATION_RESULT_TTL_SEC * 1000);
    const completion = { ...outcome, expiresAt, responseCodeHash: responseCode && sha256(responseCode) };
    if (!(await store.complete(verification, completion, outbox, traceOf(res)))) {
      await findPending(verifier, req);
      throw closed();
    }
    results.inc({ result: code ?? 'success' });
    if (isRefused) throw new ApiError(400, code, description ?? code);
    return answer(200, acknowledge(verification, responseCode));
  },
);

const closed = (): ApiError =>
  new ApiError(400, 'verification_process_closed', 'this verification has been answered already');

async function findPending({ store }: Verifier, req: Request): Promise<Verification> {
  const verification = await store.find(pathId(req), roomFor(req));
  if (verification?.state === 'PENDING') return verification;
  if (verification) throw closed();
  throw new ApiError(
    400,
    'authorization_request_object_not_found',
    `the request ${quote(pathId(req))} is unknown or has expired`,
  );
}

/** What goes wrong while the fields are read leaves the verification pending. */
async function asFields<Result>(read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof FormatError || (error instanceof ApiError && error.status === 415))) throw error;
    throw new ApiError(400, 'AUTHORIZATION_REQUEST_MISSING_ERROR_PARAM', error.message);
  }
}

async function decide(submission: Submission, context: SubmissionContext): Promise<Outcome> {
  if (submission.kind === 'rejection') return rejectionOutcome(submission.error, submission.description);
  const isDcql = submission.kind === 'dcql';
  const evidence = {
    vp_token: submission.vpToken,
    presentation_submission: isDcql ? undefined : submission.presentationSubmission,
  };
  // Written as JSON, a body of odd numbers or control characters grows several times, beyond what can be stored.
  const { MAX_SUBMISSION_BYTES: maxBytes } = context.verifier.settings;
  if (Buffer.byteLength(JSON.stringify(evidence)) > maxBytes + EVIDENCE_SLACK_BYTES)
    throw tooLarge('the submission, written as JSON,', maxBytes);
  try {
    const data = await (isDcql
      ? checkDcqlResponse(submission, context)
      : checkExchangeResponse(submission, context));
    return {
      walletResponse: { error_code: null, error_description: null, credential_subject_data: data },
      evidence,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return {
      walletResponse: {
        error_code: error.code,
        error_description: error.message,
        credential_subject_data: null,
      },
      evidence,
    };
  }
}

function acknowledge(
  { request }: Verification,
  responseCode: string | undefined,
): z.output<typeof acknowledgement> {
  if (!request.redirectUri || !responseCode)
    return PROFILES[request.profile].acknowledgement === 'JSON object' ? {} : undefined;
  // Appended as text: searchParams would spell the business system's own parameters anew.
  const url = new URL(request.redirectUri);
  url.search += `${url.search ? '&' : ''}response_code=${responseCode}`;
  return { redirect_uri: url.href };
}
