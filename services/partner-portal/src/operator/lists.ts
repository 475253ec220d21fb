// The two lists of Trust Protocol 2.0: the protected types, and the actors that are flagged as non-compliant.
import { isoSeconds } from '@svc-trust/crypto';
import { type Html, html } from '@svc-trust/http';
import { NON_COMPLIANCE, PROTECTED_TYPES } from '@svc-trust/trust';
import { didText } from '@svc-trust/validation';
import { date, emptyState, Form, table, textField } from '@svc-trust/web';
import type { RequestHandler, Response } from 'express';
import { t } from '../messages';
import { postForm, requiredText } from '../pages/forms';
import { sendPage } from '../pages/layout';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { signedInOperator } from '../sign-in/guards';

export const TYPES_PATH = '/operator/protected-types';
export const FLAGS_PATH = '/operator/non-compliance';

interface Types {
  vct_values: string[];
}

interface Flags {
  non_compliant_actors: { actor: string; flagged_at: string; reason: string }[];
}

export const vctField = requiredText('vct', 'types.missing', 500);
const flagFields = [
  requiredText('actor', 'flags.noDid', 2000)
    .custom((text: string) => text === '' || didText.safeParse(text).success)
    .withMessage(() => t('flags.wholeDid')),
  requiredText('reason', 'flags.noReason', 1000),
];

const removal = (res: Response, path: string, name: string, value: string, label: string): Html =>
  postForm(
    res,
    `${path}/remove`,
    html`<button class="link" name="${name}" value="${value}" aria-label="${label}: ${value}">
      ${label}
    </button>`,
  );

async function sendTypes({ trustList }: Portal, res: Response, form: Form): Promise<void> {
  const { vct_values: types } = (await trustList.currentList(PROTECTED_TYPES)).claims as unknown as Types;
  const rows = types.map((vct) => [
    html`<code>${vct}</code>`,
    removal(res, TYPES_PATH, 'vct', vct, t('types.unprotect')),
  ]);
  const field = textField(form, {
    name: 'vct',
    label: t('label.type'),
    hint: t('types.hint'),
  });
  sendPage(res, {
    title: t('types.title'),
    address: TYPES_PATH,
    body: html`<p class="lead">${t('types.lead')}</p>
      ${rows.length > 0 ? table([t('types.column'), t('label.action')], rows) : emptyState(t('types.empty'), t('types.emptyAdvice'))}
      ${postForm(res, TYPES_PATH, [field, html`<button>${t('types.protect')}</button>`])}`,
  });
}

export async function flaggedActors({ trustList }: Portal): Promise<Flags['non_compliant_actors']> {
  return ((await trustList.currentList(NON_COMPLIANCE)).claims as unknown as Flags).non_compliant_actors;
}

async function sendFlags(portal: Portal, res: Response, form: Form): Promise<void> {
  const rows = (await flaggedActors(portal)).map(({ actor, flagged_at: at, reason }) => [
    html`<code>${actor}</code>`,
    reason,
    date(at),
    removal(res, FLAGS_PATH, 'actor', actor, t('flags.remove')),
  ]);
  const fields = [
    textField(form, { name: 'actor', label: t('label.did'), hint: t('flags.didHint') }),
    textField(form, { name: 'reason', label: t('label.reason'), hint: t('flags.reasonHint') }),
  ];
  sendPage(res, {
    title: t('flags.title'),
    address: FLAGS_PATH,
    body: html`<p class="lead">${t('flags.lead')}</p>
      ${rows.length > 0 ? table([t('label.did'), t('label.reason'), t('flags.since'), t('label.action')], rows) : emptyState(t('flags.empty'), t('flags.emptyAdvice'))}
      ${postForm(res, FLAGS_PATH, [fields, html`<button class="danger">${t('flags.add')}</button>`])}`,
  });
}

const forOperator =
  (handler: RequestHandler): RequestHandler =>
  (req, res, next) => {
    signedInOperator(res);
    return handler(req, res, next);
  };

async function changeTypes(
  { trustList }: Portal,
  res: Response,
  vct: string,
  isProtected: boolean,
): Promise<void> {
  const isPublished = await trustList.changeList<Types>(PROTECTED_TYPES, (claims) => ({
    ...claims,
    vct_values: [...claims.vct_values.filter((other) => other !== vct), ...(isProtected ? [vct] : [])],
  }));
  redirectTo(res, TYPES_PATH, isPublished ? (isProtected ? 'protected' : 'unprotected') : 'publishing');
}

/** Without a reason, it removes the flag. */
async function changeFlags(
  { trustList }: Portal,
  res: Response,
  actor: string,
  reason?: string,
): Promise<void> {
  const flags = reason === undefined ? [] : [{ actor, flagged_at: isoSeconds(new Date()), reason }];
  const isPublished = await trustList.changeList<Flags>(NON_COMPLIANCE, (claims) => ({
    ...claims,
    non_compliant_actors: [...claims.non_compliant_actors.filter((other) => other.actor !== actor), ...flags],
  }));
  redirectTo(res, FLAGS_PATH, isPublished ? (reason === undefined ? 'unflagged' : 'flagged') : 'publishing');
}

export const showTypes = (portal: Portal): RequestHandler =>
  forOperator((_req, res) => sendTypes(portal, res, new Form()));

export const protectType = (portal: Portal): RequestHandler =>
  forOperator(async (req, res) => {
    const form = await Form.read(req, [vctField]);
    return form.isValid
      ? changeTypes(portal, res, form.get('vct'), true)
      : sendTypes(portal, res.status(400), form);
  });

export const unprotectType = (portal: Portal): RequestHandler =>
  forOperator(async (req, res) => changeTypes(portal, res, (await Form.read(req, [])).get('vct'), false));

export const showFlags = (portal: Portal): RequestHandler =>
  forOperator((_req, res) => sendFlags(portal, res, new Form()));

export const flagActor = (portal: Portal): RequestHandler =>
  forOperator(async (req, res) => {
    const form = await Form.read(req, flagFields);
    if (!form.isValid) return sendFlags(portal, res.status(400), form);
    return changeFlags(portal, res, form.get('actor'), form.get('reason'));
  });

export const unflagActor = (portal: Portal): RequestHandler =>
  forOperator(async (req, res) => changeFlags(portal, res, (await Form.read(req, [])).get('actor')));
