import { type Markup, type Html, html } from '@svc-trust/http';
import type { Response } from 'express';
import type { Membership } from '../members/membership';
import { codeList, date, emptyState, facts } from '../pages/components';
import { choiceField, type Form, postForm, textField } from '../pages/forms';
import type { Portal } from '../portal';
import { decisionPlace, nameOf, type Participation } from './store';
import { identityFacts, LANGUAGE_LIST, STATE_BADGES } from './views';

async function outcome({ trustList, cipher }: Portal, participation: Participation): Promise<Html> {
  const { _id, state, decision, did, createdAt } = participation;
  const reason = decision && cipher.decrypt(decision, decisionPlace(_id)).reason;
  const rows: [string, Markup][] = [['State', STATE_BADGES[state]]];
  if (reason) rows.push(["The operator's reason", reason]);
  if (state === 'APPROVED')
    rows.push([
      'May issue',
      codeList(await trustList.grantedTypes(did), 'No credential type yet. The operator grants them.'),
    ]);
  return html`<h2>${nameOf(participation)}</h2>
    ${facts([...rows, ...identityFacts(participation), ['Sent', date(createdAt)]])}`;
}

function requestForm(res: Response, membership: Membership, form: Form, dids: string[]): Html {
  return postForm(res, membership.path('/trust'), [
    choiceField(
      form,
      { name: 'did', label: 'DID', hint: 'One of your published DIDs.' },
      'radio',
      dids.map((did) => ({ value: did, label: html`<code>${did}</code>` })),
    ),
    textField(
      form,
      { name: 'contact_email', label: 'Technical contact e-mail', hint: 'Only the operator sees it.' },
      'email',
    ),
    choiceField(
      form,
      { name: 'language', label: 'Preferred language' },
      'radio',
      LANGUAGE_LIST.map(([value, label]) => ({ value, label })),
    ),
    html`<fieldset class="field">
      <legend>Organisation name</legend>
      <p class="hint">
        Needed in your preferred language; the others are optional. Wallets and the directory show these
        names.
      </p>
      ${LANGUAGE_LIST.map(([tag, language]) => textField(form, { name: `name_${tag}`, label: `Name in ${language}` }))}
    </fieldset>`,
    html`<button>Send the request</button>`,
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
    next = requests.length === 0 && emptyState('No request yet', 'An admin of this partner can send one.');
  else if (free.length > 0 || !form.isValid)
    next = [html`<h2>Send a request</h2>`, requestForm(res, membership, form, free)];
  else if (dids.length === 0) {
    next = emptyState(
      'Publish a DID first',
      html`A request is about one of your DIDs.
        <a href="${membership.path('/entries')}">See your registry entries</a>.`,
    );
  }
  membership.sendPage('/trust', {
    body: html`<p>
        The operator confirms that a DID is yours. Wallets then show your name, and the public directory lists
        you.
      </p>
      ${await Promise.all(requests.map((request) => outcome(portal, request)))} ${next}`,
  });
}
