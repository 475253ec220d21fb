import { FORM_MEDIA_TYPE, readForm, readText, route } from '@svc-trust/http';
import * as z from 'zod';
import { REQUEST_PATH } from '../requests/routes';
import type { Verifier } from '../verifier';
import { redirectChannel } from './channel';
import { browserResponse, readBrowserResponse } from './read-browser-response';
import { readSubmission, submissionForm } from './read-submission';
import { acknowledgement, refusingMalformed, takeSubmission } from './take-submission';

const answers = {
  200: {
    description: 'Taken. In the profile svc there is no body unless the verification has a redirect_uri',
    body: acknowledgement,
  },
};

const bodyRules = ({ settings }: Verifier): { maxBytes: number; what: string } => ({
  maxBytes: settings.MAX_SUBMISSION_BYTES,
  what: 'the submission',
});

export const submitResponse = route(
  {
    id: 'submitResponse',
    method: 'post',
    path: `${REQUEST_PATH}/response-data`,
    summary: 'Present credentials, or decline. Exactly one submission decides the result',
    headers: {
      'SVC-API-Version': z
        .enum(['1', '2'])
        .describe('1 is Presentation Exchange and 2 is DCQL. Without it, the fields decide.'),
    },
    body: { [FORM_MEDIA_TYPE]: submissionForm },
    answers,
  },
  async (verifier: Verifier, call) => {
    const form = await refusingMalformed(() => readForm(call.req, bodyRules(verifier)));
    const version = call.req.get(verifier.settings.API_VERSION_HEADER);
    const acknowledged = await takeSubmission(verifier, call, (verification, decryption) => ({
      channel: redirectChannel(verification),
      submission: readSubmission(form, version, verification, decryption),
    }));
    return call.answer(200, acknowledged);
  },
);

export const submitBrowserResponse = route(
  {
    id: 'submitBrowserResponse',
    method: 'post',
    path: `${REQUEST_PATH}/digital-credentials`,
    summary:
      "Pass on a wallet's answer from the Digital Credentials API. The first answer on any channel decides",
    body: { 'application/json': browserResponse },
    answers,
  },
  async (verifier: Verifier, call) => {
    const text = await refusingMalformed(() =>
      readText(call.req, { ...bodyRules(verifier), mediaTypes: ['application/json'] }),
    );
    const acknowledged = await takeSubmission(verifier, call, (verification, decryption) =>
      readBrowserResponse(text, verification, decryption),
    );
    return call.answer(200, acknowledged);
  },
);
