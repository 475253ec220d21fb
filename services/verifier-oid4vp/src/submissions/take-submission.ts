import { Refusal } from '@svc-trust/credentials';
import { type DecryptionOptions, randomToken, sha256 } from '@svc-trust/crypto';
import { FormatError, MAX_DENSE_BYTES, quote } from '@svc-trust/encoding';
import {
  admissionOf,
  ApiError,
  type Exchange,
  pathId,
  memoryBudgetOf,
  tooLarge,
  traceOf,
} from '@svc-trust/http';
import { asksForMdoc, type Outcome, PROFILES, type Verification } from '@svc-trust/verifications';
import type { Request } from 'express';
import * as z from 'zod';
import { checkDcqlResponse } from '../presentations/check-dcql-response';
import { checkExchangeResponse } from '../presentations/check-exchange-response';
import type { SubmissionContext } from '../presentations/check-presentation';
import { MAX_RESULT_BYTES } from '../presentations/result-size';
import type { Verifier } from '../verifier';
import type { Channel } from './channel';
import { checkLargeSubmission } from './large-submission';
import type { Submission } from './read-submission';
import { rejectionOutcome } from './rejection';

const EVIDENCE_SLACK_BYTES = 1024;

export const acknowledgement = z.object({ redirect_uri: z.string().optional() }).optional();

/** What a wallet sent, and by which way. */
export interface Answer {
  submission: Submission;
  channel: Channel;
}

/** Call it once the body is here. It decides the verification, and throws the refusal if that has failed. */
export async function takeSubmission(
  verifier: Verifier,
  { req, res }: Exchange,
  read: (verification: Verification, decryption: DecryptionOptions) => Answer | Promise<Answer>,
): Promise<z.output<typeof acknowledgement>> {
  const { store, outbox, settings, results } = verifier;
  // No earlier than the body: a wallet must not gain an old status list by sending slowly.
  const arrivedAt = performance.now();
  const verification = await findPending(verifier, req);
  const { submission, channel } = await refusingMalformed(() =>
    read(verification, {
      maxInflatedBytes: settings.MAX_SUBMISSION_BYTES,
      onGrowth: (bytes) => admissionOf(req).reserveMemory(req, bytes),
    }),
  );
  const dependingOn: SubmissionContext['dependingOn'] = (party, step) =>
    admissionOf(req).dependingOn(req, party, step);
  const context = { verifier, verification, channel, arrivedAt, dependingOn };
  const outcome = await decide(submission, context);
  if (verification.request.resultClaims === 'requested') outcome.evidence = undefined;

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
  return acknowledge(verification, responseCode);
}

const closed = (): ApiError =>
  new ApiError(400, 'verification_process_closed', 'this verification has been answered already');

async function findPending({ store }: Verifier, req: Request): Promise<Verification> {
  const verification = await store.find(pathId(req), memoryBudgetOf(req));
  if (verification?.state === 'PENDING') return verification;
  if (verification) throw closed();
  throw new ApiError(
    400,
    'authorization_request_object_not_found',
    `the request ${quote(pathId(req))} is unknown or has expired`,
  );
}

/** What goes wrong while the fields are read leaves the verification pending. */
export async function refusingMalformed<Result>(read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof FormatError || (error instanceof ApiError && error.status === 415))) throw error;
    throw new ApiError(400, 'AUTHORIZATION_REQUEST_MISSING_ERROR_PARAM', error.message);
  }
}

async function decide(
  submission: Submission,
  given: Omit<SubmissionContext, 'isLarge'>,
): Promise<Outcome & { isLarge?: boolean }> {
  if (submission.kind === 'rejection') return rejectionOutcome(submission.error, submission.description);
  const isDcql = submission.kind === 'dcql';
  const evidence = {
    vp_token: submission.vpToken,
    presentation_submission: isDcql ? undefined : submission.presentationSubmission,
    session_transcript: asksForMdoc(given.verification.request)
      ? given.channel.sessionTranscript().toString('hex')
      : undefined,
  };
  // Written as JSON, a body of odd numbers or control characters grows several times, beyond what can be stored.
  const { MAX_SUBMISSION_BYTES: maxBytes } = given.verifier.settings;
  const bytes = Buffer.byteLength(JSON.stringify(evidence)) - EVIDENCE_SLACK_BYTES;
  if (bytes > maxBytes) throw tooLarge('the submission, written as JSON,', maxBytes);
  const isLarge = bytes > MAX_RESULT_BYTES && maxBytes > MAX_DENSE_BYTES;
  if (bytes > MAX_DENSE_BYTES) await refusingMalformed(() => checkLargeSubmission(submission));
  const context = { ...given, isLarge };
  try {
    const data = await (isDcql
      ? checkDcqlResponse(submission, context)
      : checkExchangeResponse(submission, context));
    return {
      walletResponse: { error_code: null, error_description: null, credential_subject_data: data },
      evidence,
      isLarge,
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
      isLarge,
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
