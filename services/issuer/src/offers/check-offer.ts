import { FormatError } from '@svc-trust/encoding';
import { ApiError, IDEMPOTENCY_HEADER, route, uuid, warningList } from '@svc-trust/http';
import { NEVER } from '@svc-trust/status-lists';
import { Warnings } from '@svc-trust/validation';
import * as z from 'zod';
import type { Issuer } from '../issuer';
import { describeFault } from '../metadata/claims-schema';
import { Search } from '../search/search';
import { checkLists } from '../status-lists/reserve-entries';
import { ClaimsRefusal } from './claims';
import { checkOffer } from './create-offer';
import { type OfferRequest, offerRequest } from './offer-request';
import { CLOSED_PHASES, statusOf } from './phases';
import { credentialPhase } from './schemas';

const fault = z
  .object({
    detail: z.string(),
    code: z.string().optional().describe('Only idempotency_key_reused has one.'),
    claim: z
      .array(z.string())
      .optional()
      .describe('The path of the claim that it is about, if that is known.'),
  })
  .meta({ id: 'OfferFault' });

const offerCheck = z
  .object({
    faults: z.array(fault).describe('Why the offer would be refused. It is empty if it would not be.'),
    earlier: z
      .object({ management_id: uuid, phase: credentialPhase })
      .optional()
      .describe('The offer that this Idempotency-Key has made already.'),
    warnings: warningList.optional(),
  })
  .meta({ id: 'OfferCheck' });

function faultsIn(error: unknown): z.output<typeof fault>[] {
  if (error instanceof ClaimsRefusal)
    return error.faults.map((one) => ({ detail: describeFault(one), claim: one.path }));
  if (error instanceof ApiError && error.status === 422)
    return [{ detail: error.message, code: error.code ?? undefined }];
  if (error instanceof FormatError || (error instanceof ApiError && error.status === 400))
    return [{ detail: error.message }];
  throw error;
}

async function warnOfDouble(issuer: Issuer, request: OfferRequest, warnings: Warnings): Promise<void> {
  const {
    reference,
    metadata_credential_supported_id: [type],
  } = request;
  if (reference === undefined) return;
  const [latest] = await (
    await Search.of(issuer, { reference, type })
  ).find({ limit: 1 }, { phase: 1, endsAt: 1 });
  if (latest && !CLOSED_PHASES.includes(latest.phase) && (latest.endsAt ?? NEVER) > new Date())
    warnings
      .at('reference')
      .add(`it has a credential of this type already, which is ${statusOf(latest.phase)}`);
}

export const checkNewOffer = route(
  {
    id: 'checkOffer',
    method: 'post',
    path: '/management/api/offer-checks',
    summary: 'Learn whether an offer would be refused, and make none',
    headers: IDEMPOTENCY_HEADER,
    body: offerRequest,
    answers: { 200: { description: 'The findings', body: offerCheck } },
  },
  async (issuer: Issuer, { req, body, answer }) => {
    const [request, warnings] = [await body(), new Warnings()];
    try {
      const earlier = await issuer.idempotency.find(req, request);
      if (earlier)
        return answer(200, {
          faults: [],
          earlier: { management_id: earlier.answer.management_id, phase: earlier.phase },
        });
      const { types, terms } = await checkOffer(issuer, request, warnings);
      if (terms.statusListUrls) await checkLists(issuer, [...types.values()], terms, warnings);
      await warnOfDouble(issuer, request, warnings);
      return answer(200, { faults: [], warnings: warnings.forAnswer() });
    } catch (error) {
      return answer(200, { faults: faultsIn(error) });
    }
  },
);
