// The two lists of Trust Protocol 2.0: the protected types, and the actors that are flagged as non-compliant.
import { isoSeconds } from '@svc-trust/crypto';
import { type Html, html } from '@svc-trust/http';
import { NON_COMPLIANCE, PROTECTED_TYPES } from '@svc-trust/trust';
import { didText } from '@svc-trust/validation';
import type { RequestHandler, Response } from 'express';
import { date, emptyState, table } from '../pages/components';
import { Form, postForm, requiredText, textField } from '../pages/forms';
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

export const vctField = requiredText('vct', 'Enter the credential type.', 500);
const flagFields = [
  requiredText('actor', 'Enter the DID.', 2000)
    .custom((text: string) => text === '' || didText.safeParse(text).success)
    .withMessage('Enter a whole DID, without "#" and a key name.'),
  requiredText('reason', 'Give a reason.', 1000),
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
    removal(res, TYPES_PATH, 'vct', vct, 'Stop protecting'),
  ]);
  const field = textField(form, {
    name: 'vct',
    label: 'Credential type',
    hint: 'The vct, exactly as it stands in credentials.',
  });
  sendPage(res, {
    title: 'Protected types',
    address: TYPES_PATH,
    body: html`<p class="lead">
        Under Trust Protocol 2.0, any trusted participant may issue a type unless it is listed here. A
        protected type needs a right, which you grant on the participant's page.
      </p>
      ${rows.length > 0 ? table(['Protected type', 'Action'], rows) : emptyState('No type is protected', 'Add those that not everyone should issue.')}
      ${postForm(res, TYPES_PATH, [field, html`<button>Protect the type</button>`])}`,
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
    removal(res, FLAGS_PATH, 'actor', actor, 'Remove the flag'),
  ]);
  const fields = [
    textField(form, { name: 'actor', label: 'DID', hint: 'It need not be a participant.' }),
    textField(form, { name: 'reason', label: 'Reason', hint: 'Anyone can read it.' }),
  ];
  sendPage(res, {
    title: 'Non-compliant actors',
    address: FLAGS_PATH,
    body: html`<p class="lead">
        Verifiers and wallets that use Trust Protocol 2.0 refuse a flagged actor, or warn of it. Protocol 1.0
        has no flags: to stop a participant there too, withdraw it.
      </p>
      ${rows.length > 0 ? table(['DID', 'Reason', 'Flagged', 'Action'], rows) : emptyState('Nobody is flagged', 'Flag an issuer or a verifier that breaks the rules.')}
      ${postForm(res, FLAGS_PATH, [fields, html`<button class="danger">Flag the actor</button>`])}`,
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
