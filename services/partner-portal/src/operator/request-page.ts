import { type Markup, type Html, html } from '@svc-trust/http';
import type { Response } from 'express';
import { confirmation, date, emptyState, facts, table } from '../pages/components';
import { choiceField, type Form, postForm, textField } from '../pages/forms';
import { sendPage } from '../pages/layout';
import { applicantPlace, decisionPlace, nameOf, type Participation } from '../participation/store';
import { identityFacts, STATE_BADGES } from '../participation/views';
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
  const reason = textField(form, { name: 'reason', label: 'Reason', hint: 'The partner sees it.' });
  const stateActor = choiceField(form, { name: 'kind', label: 'Kind of organisation' }, 'checkbox', [
    { value: 'state_actor', label: 'A state body', hint: 'Wallets show it as one.' },
  ]);
  const hasError = form.errors.has('reason');
  const cutShort = html`<p class="notice waiting">
    The trust list has not confirmed this decision. Repeating it is safe.
  </p>`;
  switch (request.state) {
    case 'PENDING':
      return html`<h2>Decision</h2>
        <p>
          Approving publishes these names for this DID. Make sure first that the applicant is who it says it
          is.
        </p>
        ${post('approve', [stateActor, html`<p><button>Approve</button></p>`])}
        ${confirmation('Reject the request', 'The partner can send a new one.', post('reject', [reason, html`<button class="danger">Reject</button>`]), hasError)}`;
    case 'APPROVING':
      return [cutShort, post('approve', html`<button>Finish approving</button>`)];
    case 'WITHDRAWING':
      return [cutShort, post('withdraw', html`<button class="danger">Finish withdrawing</button>`)];
    case 'APPROVED': {
      const rows = (await trustList.grantedTypes(request.did)).map((vct) => [
        html`<code>${vct}</code>`,
        post(
          'ungrant',
          html`<button class="link" name="vct" value="${vct}" aria-label="Withdraw this right: ${vct}">
            Withdraw this right
          </button>`,
        ),
      ]);
      const vct = textField(form, {
        name: 'vct',
        label: 'Credential type',
        hint: "The vct, exactly as it stands in the partner's credentials.",
      });
      const withdraw = post('withdraw', [reason, html`<button class="danger">Withdraw</button>`]);
      return html`<h2>Rights to issue</h2>
        ${rows.length > 0 ? table(['Granted type', 'Action'], rows) : emptyState('No rights yet', 'Grant each type by itself. Verifiers that use protocol 2.0 ask for a right only if the type is protected.')}
        ${post('grant', [vct, html`<button>Grant the right</button>`])}
        <h2>Withdrawal</h2>
        ${confirmation('Withdraw the participant', 'Its identity statements and all its rights are revoked at once.', withdraw, hasError)}`;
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
    ['State', STATE_BADGES[request.state]],
    ...identityFacts(request),
    ['Business partner', html`${partnerName} <span class="hint"><code>${request.partnerId}</code></span>`],
    ['Technical contact', contactEmail],
    ['Sent', date(request.createdAt)],
  ];
  const decision = request.decision && portal.cipher.decrypt(request.decision, decisionPlace(request._id));
  if (request.decidedAt) rows.push(['Decided', html`${date(request.decidedAt)} by ${decision?.by}`]);
  if (decision?.reason) rows.push(['Reason', decision.reason]);
  sendPage(res, {
    title: nameOf(request),
    context: html`<p><a href="/operator">All requests</a></p>`,
    body: [facts(rows), await actions(portal, res, request, form)],
    address: requestPath(request),
  });
}
