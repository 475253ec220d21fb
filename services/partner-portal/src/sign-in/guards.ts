import { matchesHash, sha256 } from '@svc-trust/crypto';
import { MAX_DID_LOG_BYTES } from '@svc-trust/did';
import { mediaTypeOf, readForm, readMultipartForm } from '@svc-trust/http';
import { PageRefusal } from '@svc-trust/web';
import type { Request, RequestHandler, Response } from 'express';
import { t } from '../messages';
import type { Portal } from '../portal';
import type { Person, Session } from './sessions';

export const CSRF_FIELD = 'csrf_token';
// The largest log, with the form's other fields.
const MAX_UPLOAD_BYTES = MAX_DID_LOG_BYTES + 4096;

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
  throw new PageRefusal(401, 'sign_in_required', t('guard.signedOut'));
}

export function signedInOperator(res: Response): Person {
  const person = signedIn(res);
  if (person.isOperator) return person;
  throw new PageRefusal(403, 'forbidden', t('guard.operatorOnly'));
}

/** A file's bytes are in `<name>.base64`, and the file's name in `<name>`. */
async function readFields(req: Request): Promise<Record<string, string>> {
  if (mediaTypeOf(req) !== 'multipart/form-data') return Object.fromEntries(await readForm(req));
  const fields: [string, string][] = [];
  for (const [name, value] of await readMultipartForm(req, MAX_UPLOAD_BYTES)) {
    if (typeof value === 'string') fields.push([name, value]);
    else
      fields.push(
        [name, value.name],
        [`${name}.base64`, Buffer.from(await value.arrayBuffer()).toString('base64')],
      );
  }
  return Object.fromEntries(fields);
}

/** A form needs a session, and must come from one of that session's own pages. Its fields become `req.body`. */
export async function acceptForm({ settings }: Portal, req: Request, res: Response): Promise<void> {
  signedIn(res);
  const fields = await readFields(req);
  const isOurs = (req.headers.origin ?? settings.EXTERNAL_URL) === settings.EXTERNAL_URL;
  if (!isOurs || !matchesHash(fields[CSRF_FIELD] ?? '', sha256(sessionOf(res)?.csrfToken ?? '')))
    throw new PageRefusal(403, 'forbidden', t('guard.staleForm'));
  req.body = fields;
}

export function guardForms(portal: Portal): RequestHandler {
  return async (req, res, next) => {
    if (req.method !== 'GET' && req.method !== 'HEAD') await acceptForm(portal, req, res);
    next();
  };
}
