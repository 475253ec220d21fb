import { readForm } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import { t } from '../messages';
import { sendFailurePage } from '../pages/notice-pages';
import { sendRequestPage, statusText } from '../pages/request-page';
import { OAUTH_ERRORS } from '../presentations/failures';
import type { SignIn } from '../sign-in';
import { askWallet, grantSignIn, lookAt, moveTo, takeResult } from './advance';
import { findVisit, requireVisit } from './visit';

/** Takes the sign-in as far as it can go, and shows where it then stands. */
export function showVisit(signIn: SignIn): RequestHandler {
  return async (req, res): Promise<void> => {
    for (;;) {
      const visit = await requireVisit(signIn, req, res);
      const { interaction, progress, steps } = visit;
      const [{ failure, request }, [step]] = [progress, steps];
      if (interaction.result) {
        res.redirect(303, interaction.returnTo);
        return;
      }
      if (!step) {
        res.redirect(303, await grantSignIn(signIn, visit, req, res));
        return;
      }
      if (failure) {
        sendFailurePage(signIn, res, visit, failure);
        return;
      }
      if (!request) await askWallet(signIn, visit, step);
      else {
        const found = await lookAt(signIn, request);
        if (found === 'waiting' || found === 'answered')
          return sendRequestPage(signIn, res, visit, request, found);
        await takeResult(signIn, visit, request, found);
      }
    }
  };
}

/** For the page's script. It changes nothing, and never sends a tab on while another one is finishing. */
export function readStatus(signIn: SignIn): RequestHandler {
  return async (req, res): Promise<void> => {
    const visit = await findVisit(signIn, req, res);
    if (!visit) return void res.json({ next: 'stop', text: t('status.ended') });
    const { request } = visit.progress;
    if (visit.revision === 0 || visit.steps.length === 0)
      return void res.json({ next: 'wait', text: t('status.answered') });
    const found = request && req.query.revision === String(visit.revision) && (await lookAt(signIn, request));
    const isOpen = request && (found === 'waiting' || found === 'answered');
    res.json(isOpen ? { next: 'wait', text: statusText(found, request) } : { next: 'reload' });
  };
}

/** The wallet sends the browser here. It takes both the cookie of the start and the code that only the wallet got. */
export function returnFromWallet(signIn: SignIn): RequestHandler {
  return async (req, res): Promise<void> => {
    const visit = await requireVisit(signIn, req, res);
    const [{ request }, { response_code: code }] = [visit.progress, req.query];
    if (request) {
      const result = await signIn.verifications.read(
        request.sameDevice.id,
        typeof code === 'string' ? code : '',
      );
      await takeResult(signIn, visit, request, result ?? 'timeout');
    }
    res.redirect(303, visit.path);
  };
}

export function tryAgain(signIn: SignIn): RequestHandler {
  return async (req, res): Promise<void> => {
    const visit = await requireVisit(signIn, req, res);
    if (visit.progress.failure && !visit.progress.isGivenUp)
      await moveTo(signIn, visit, { ...visit.progress, failure: undefined });
    res.redirect(303, visit.path);
  };
}

export function goBack(signIn: SignIn): RequestHandler {
  return async (req, res): Promise<void> => {
    const visit = await requireVisit(signIn, req, res);
    const isOutage = (await readForm(req)).has('unavailable');
    const failure = visit.progress.failure ?? (isOutage ? 'unavailable' : 'declined');
    await moveTo(signIn, visit, { provenScopes: [], claims: {}, failure, isGivenUp: true });
    const [error, description] = OAUTH_ERRORS[failure];
    const refusal = { error, error_description: description };
    const {
      redirect_uri: uri,
      state,
      response_mode: mode = 'query',
    } = visit.interaction.params as Record<string, string | undefined>;
    if (mode !== 'query') {
      res.redirect(303, await signIn.provider.interactionResult(req, res, refusal));
      return;
    }
    // The library would end the sign-in here, and the second click of two would then get an error page.
    const url = new URL(String(uri));
    for (const [name, value] of Object.entries({ ...refusal, state, iss: signIn.settings.EXTERNAL_URL }))
      if (value !== undefined) url.searchParams.set(name, value);
    res.redirect(303, url.href);
  };
}
