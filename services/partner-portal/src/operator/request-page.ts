import { type Markup, type Html, html } from '@svc-trust/http';
import {
  choiceField,
  confirmation,
  date,
  emptyState,
  facts,
  type Form,
  table,
  textField,
} from '@svc-trust/web';
import type { Response } from 'express';
import { t } from '../messages';
import { postForm } from '../pages/forms';
import { sendPage } from '../pages/layout';
import { applicantPlace, decisionPlace, nameOf, type Participation } from '../participation/store';
import { identityFacts, stateBadge } from '../participation/views';
import type { Portal } from '../portal';

export const requestPath = ({ _id }: Participation): string => `/operator/requests/${_id}`;

async function actions(
  { trustList }: Portal,
  res: Response,
  request: Participation,
  form: Form,
): Promise<Markup> {
  const post = (action: string, content: Markup): Html =>
    postForm(res, `${requestPath(request)}/${action}`, content);
  const reason = textField(form, { name: 'reason', label: t('label.reason'), hint: t('request.reasonHint') });
  const stateActor = choiceField(form, { name: 'kind', label: t('request.kind') }, 'checkbox', [
    { value: 'state_actor', label: t('request.stateActor'), hint: t('request.stateActorHint') },
  ]);
  const hasError = form.errors.has('reason');
  const cutShort = html`<p class="notice waiting">${t('request.cutShort')}</p>`;
  switch (request.state) {
    case 'PENDING':
      return html`<h2>${t('request.decision')}</h2>
        <p>${t('request.caution')}</p>
        ${post('approve', [stateActor, html`<p><button>${t('request.approve')}</button></p>`])}
        ${confirmation(t('request.rejectSummary'), t('request.rejectConsequence'), post('reject', [reason, html`<button class="danger">${t('request.reject')}</button>`]), hasError)}`;
    case 'APPROVING':
      return [cutShort, post('approve', html`<button>${t('request.finishApproving')}</button>`)];
    case 'WITHDRAWING':
      return [
        cutShort,
        post('withdraw', html`<button class="danger">${t('request.finishWithdrawing')}</button>`),
      ];
    case 'APPROVED': {
      const rows = (await trustList.grantedTypes(request.did)).map((vct) => [
        html`<code>${vct}</code>`,
        post(
          'ungrant',
          html`<button class="link" name="vct" value="${vct}" aria-label="${t('request.ungrant')}: ${vct}">
            ${t('request.ungrant')}
          </button>`,
        ),
      ]);
      const vct = textField(form, {
        name: 'vct',
        label: t('label.type'),
        hint: t('request.typeHint'),
      });
      const withdraw = post('withdraw', [
        reason,
        html`<button class="danger">${t('request.withdraw')}</button>`,
      ]);
      return html`<h2>${t('request.rights')}</h2>
        ${rows.length > 0 ? table([t('request.grantedType'), t('label.action')], rows) : emptyState(t('request.noRights'), t('request.noRightsAdvice'))}
        ${post('grant', [vct, html`<button>${t('request.grant')}</button>`])}
        <h2>${t('request.withdrawal')}</h2>
        ${confirmation(t('request.withdrawSummary'), t('request.withdrawConsequence'), withdraw, hasError)}`;
    }
    default:
      return undefined;
  }
}

export async function sendRequestPage(
  portal: Portal,
  res: Response,
  request: Participation,
  form: Form,
): Promise<void> {
  const { partnerName, contactEmail } = portal.cipher.decrypt(request.applicant, applicantPlace(request._id));
  const rows: [string, Markup][] = [
    [t('label.state'), stateBadge(request.state)],
    ...identityFacts(request),
    [t('label.partner'), html`${partnerName} <span class="hint"><code>${request.partnerId}</code></span>`],
    [t('request.contact'), contactEmail],
    [t('label.sent'), date(request.createdAt)],
  ];
  const decision = request.decision && portal.cipher.decrypt(request.decision, decisionPlace(request._id));
  if (request.decidedAt)
    rows.push([t('request.decided'), date(request.decidedAt)], [t('request.decidedBy'), decision?.by]);
  if (decision?.reason) rows.push([t('label.reason'), decision.reason]);
  sendPage(res, {
    title: nameOf(request),
    context: html`<p><a href="/operator">${t('request.all')}</a></p>`,
    body: [facts(rows), await actions(portal, res, request, form)],
    address: requestPath(request),
  });
}
