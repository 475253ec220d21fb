import { matchesHash, sha256 } from '@svc-trust/crypto';
import { ApiError, readForm } from '@svc-trust/http';
import type { RequestHandler, Response } from 'express';
import type { Portal } from '../portal';
import type { Person, Session } from './sessions';

export const CSRF_FIELD = 'csrf_token';

export const sessionOf = (res: Response): Session | undefined => res.locals.session as Session | undefined;

export function loadSession({ sessions }: Portal): RequestHandler {
  return async (req, res, next) => {
    res.locals.session = await sessions.read(req);
    next();
  };
}

export function signedIn(res: Response): Person {
  const session = sessionOf(res);
  if (session) return session.person;
  throw new ApiError(401, 'sign_in_required', 'you are not signed in, or your session has ended');
}

export function signedInOperator(res: Response): Person {
  const person = signedIn(res);
  if (person.isOperator) return person;
  throw new ApiError(403, 'forbidden', "this page is for the operator's staff");
}

/** Every request that can change something needs a session, and must come from one of its own pages. */
export function guardForms({ settings }: Portal): RequestHandler {
  return async (req, res, next) => {
    if (req.method !== 'GET' && req.method !== 'HEAD') {
      signedIn(res);
      const form = await readForm(req);
      const isOurs = (req.headers.origin ?? settings.EXTERNAL_URL) === settings.EXTERNAL_URL;
      if (!isOurs || !matchesHash(form.get(CSRF_FIELD) ?? '', sha256(sessionOf(res)?.csrfToken ?? ''))) {
        throw new ApiError(
          403,
          'forbidden',
          'the form is out of date, or came from another site; open its page again',
        );
      }
      req.body = Object.fromEntries(form);
    }
    next();
  };
}
