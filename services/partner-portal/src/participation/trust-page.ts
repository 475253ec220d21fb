import { type Markup, type Html, html } from '@svc-trust/http';
import { choiceField, codeList, date, emptyState, facts, type Form, textField } from '@svc-trust/web';
import type { Response } from 'express';
import { publishButton } from '../entries/show-entries';
import type { Membership } from '../members/membership';
import { t } from '../messages';
import { postForm } from '../pages/forms';
import type { Portal } from '../portal';
import { decisionPlace, LANGUAGES, nameOf, type Participation } from './store';
import { identityFacts, languageName, nameLabel, stateBadge } from './views';

async function outcome({ trustList, cipher }: Portal, participation: Participation): Promise<Html> {
  const { _id, state, decision, did, createdAt } = participation;
  const reason = decision && cipher.decrypt(decision, decisionPlace(_id)).reason;
  const rows: [string, Markup][] = [[t('label.state'), stateBadge(state)]];
  if (reason) rows.push([t('trust.reason'), reason]);
  if (state === 'APPROVED')
    rows.push([t('label.mayIssue'), codeList(await trustList.grantedTypes(did), t('trust.noTypes'))]);
  return html`<h2>${nameOf(participation)}</h2>
    ${facts([...rows, ...identityFacts(participation), [t('label.sent'), date(createdAt)]])}`;
}

function requestForm(res: Response, membership: Membership, form: Form, dids: string[]): Html {
  return postForm(res, membership.path('/trust'), [
    choiceField(
      form,
      { name: 'did', label: t('label.did'), hint: t('trust.didHint') },
      'radio',
      dids.map((did) => ({ value: did, label: html`<code>${did}</code>` })),
    ),
    textField(
      form,
      { name: 'contact_email', label: t('trust.contact'), hint: t('trust.contactHint') },
      'email',
    ),
    choiceField(
      form,
      { name: 'language', label: t('trust.language') },
      'radio',
      LANGUAGES.map((value) => ({ value, label: languageName(value) })),
    ),
    html`<fieldset class="field">
      <legend>${t('trust.names')}</legend>
      <p class="hint">${t('trust.namesHint')}</p>
      ${LANGUAGES.map((tag) => textField(form, { name: `name_${tag}`, label: nameLabel(tag) }))}
    </fieldset>`,
    html`<button>${t('trust.send')}</button>`,
  ]);
}

export async function sendTrustPage(
  portal: Portal,
  res: Response,
  membership: Membership,
  form: Form,
): Promise<void> {
  const { partnerId } = membership;
  const [requests, dids] = await Promise.all([
    portal.participations.find({ partnerId }, { sort: { createdAt: -1 } }).toArray(),
    portal.registry.activeDids(partnerId),
  ]);
  const free = dids.filter((did) => !requests.some(({ liveDid }) => liveDid === did));
  let next: Markup;
  if (!membership.may('admin'))
    next = requests.length === 0 && emptyState(t('trust.empty'), t('trust.emptyAdvice'));
  else if (free.length > 0 || !form.isValid)
    next = [html`<h2>${t('trust.heading')}</h2>`, requestForm(res, membership, form, free)];
  else if (dids.length === 0) {
    next = [emptyState(t('trust.noDid'), t('trust.noDidAdvice')), publishButton(res, membership)];
  }
  membership.sendPage('/trust', {
    body: html`<p>${t('trust.lead')}</p>
      ${await Promise.all(requests.map((request) => outcome(portal, request)))} ${next}`,
  });
}
