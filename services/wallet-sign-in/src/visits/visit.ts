import { PageRefusal, requestLanguage } from '@svc-trust/web';
import type { Request, Response } from 'express';
import { errors, type Interaction } from 'oidc-provider';
import type { Client } from '../config-file/clients';
import type { Scope } from '../config-file/scopes';
import { t } from '../messages';
import { type Step, stepsFor } from '../presentations/steps';
import { pagePath, scopesIn } from '../provider/create-provider';
import type { SignIn } from '../sign-in';
import type { Progress } from './store';

/** One sign-in, as the browser that began it sees it. */
export interface Visit {
  interaction: Interaction;
  path: string;
  client: Client;
  scopes: Scope[];
  /** Those that are still to be taken. */
  steps: Step[];
  progress: Progress;
  revision: number;
}

/** Undefined unless the browser has the signed cookie that it got when this sign-in began. */
export async function findVisit(signIn: SignIn, req: Request, res: Response): Promise<Visit | undefined> {
  const config = signIn.settings.SIGN_IN_CONFIG_FILE;
  const interaction = await signIn.provider.interactionDetails(req, res).catch((error: unknown) => {
    if (!(error instanceof errors.SessionNotFound)) throw error;
  });
  if (!interaction || interaction.uid !== req.params.uid) return undefined;
  const { params, uid } = interaction;
  const client = config.clients.find(({ id }) => id === params.client_id);
  // The file may have changed since the sign-in began.
  const scopes = scopesIn(params.scope, config);
  const isAllowed = ({ name }: Scope): boolean => name === 'openid' || client?.scopes.includes(name) === true;
  if (!client || scopes.length === 0 || !scopes.every(isAllowed)) return undefined;
  requestLanguage(params.ui_locales);
  const { progress, number: revision } = await signIn.progress.read(uid);
  const steps = stepsFor(scopes.filter(({ name }) => !progress.provenScopes.includes(name)));
  return { interaction, path: pagePath(client.id, uid), client, scopes, steps, progress, revision };
}

export async function requireVisit(signIn: SignIn, req: Request, res: Response): Promise<Visit> {
  const { origin = signIn.settings.EXTERNAL_URL } = req.headers;
  if (req.method === 'POST' && origin !== signIn.settings.EXTERNAL_URL)
    throw new PageRefusal(403, 'forbidden', t('refusal.foreignForm'));
  const visit = await findVisit(signIn, req, res);
  if (!visit) throw new PageRefusal(400, 'sign_in_ended', t('refusal.ended'));
  // An error page can then offer the way back to the site.
  return (res.locals.visit = visit);
}
