import { type Html, html } from '@svc-trust/http';
import { badge, emptyState, table } from '@svc-trust/web';
import type { RequestHandler } from 'express';
import { namePlace } from '../members/store';
import { t } from '../messages';
import { sendPage } from '../pages/layout';
import type { Portal } from '../portal';
import { sessionOf } from '../sign-in/guards';

const welcome = (): Html =>
  html`<p class="lead">${t('welcome.lead')}</p>
    <p class="row">
      <a class="button" href="/sign-in">${t('welcome.start')}</a>
      <a class="button quiet" href="/directory">${t('welcome.search')}</a>
    </p>
    <h2>${t('welcome.how')}</h2>
    <ol class="steps">
      <li><strong>${t('register.button')}</strong>${t('welcome.register')}</li>
      <li><strong>${t('welcome.publish.title')}</strong>${t('welcome.publish')}</li>
      <li><strong>${t('welcome.trust.title')}</strong>${t('welcome.trust')}</li>
    </ol>`;

export function showHome({ teams, cipher }: Portal): RequestHandler {
  return async (_req, res) => {
    const person = sessionOf(res)?.person;
    if (!person) {
      sendPage(res, { title: t('welcome.title'), body: welcome() });
      return;
    }
    const found = await teams.find({ 'members.personId': person.id }, { sort: { createdAt: 1 } }).toArray();
    const rows = found.map(({ _id, partnerName, members }) => [
      html`<a href="/partners/${_id}">${cipher.decrypt(partnerName, namePlace(_id))}</a>`,
      members.filter(({ personId }) => personId === person.id).map(({ role }) => badge(t(`role.${role}`))),
      html`<code>${_id}</code>`,
    ]);
    const list =
      rows.length > 0
        ? table([t('label.partner'), t('home.role'), t('label.partnerId')], rows)
        : emptyState(t('home.empty'), t('home.emptyAdvice'));
    sendPage(res, {
      title: t('home.title'),
      body: html`${list}
        <p class="row">
          <a class="button" href="/register">${t('register.title')}</a>
          <a class="button quiet" href="/join">${t('home.join')}</a>
        </p>`,
    });
  };
}
