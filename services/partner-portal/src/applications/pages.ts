import type { Application, ApplicationWithCredentials as Credentials } from '@svc-trust/client';
import { type Markup, type Html, html } from '@svc-trust/http';
import {
  badge,
  choiceField,
  confirmation,
  copyable,
  date,
  emptyState,
  facts,
  Form,
  table,
  textField,
} from '@svc-trust/web';
import type { Response } from 'express';
import type { Config } from '../config';
import type { Membership } from '../members/membership';
import { t } from '../messages';
import { postForm } from '../pages/forms';

export const APIS = ['identifier', 'status'] as const;

function subscriptionsField(form: Form): Html {
  const choices = APIS.map((api) => ({
    value: api,
    label: t(`applications.${api}`),
    hint: t(`applications.${api}Hint`),
  }));
  return choiceField(
    form,
    { name: 'subscriptions', label: t('applications.subscriptions') },
    'checkbox',
    choices,
  );
}

const subscriptionBadges = ({ subscriptions }: Application): Markup =>
  subscriptions.length === 0
    ? t('applications.none')
    : subscriptions.map((api) => [badge(t(`applications.${api}`)), ' ']);

export function sendApplicationsPage(
  res: Response,
  membership: Membership,
  applications: Application[],
  form = new Form(),
): void {
  const mayManage = membership.may('developer');
  const rows = applications.map((application) => [
    mayManage
      ? html`<a href="${membership.path(`/applications/${application.id}`)}">${application.name}</a>`
      : application.name,
    subscriptionBadges(application),
    date(application.created_at),
  ]);
  const advice = mayManage ? t('applications.emptyAdvice') : t('applications.askDeveloper');
  const fields = [
    textField(form, { name: 'name', label: t('label.name'), hint: t('applications.nameHint') }),
    subscriptionsField(form),
    html`<button>${t('applications.create')}</button>`,
  ];
  membership.sendPage('/applications', {
    body: html`<p>${t('applications.lead')}</p>
      ${rows.length > 0 ? table([t('applications.column'), t('applications.subscriptions'), t('label.created')], rows) : emptyState(t('applications.empty'), advice)}
      ${
        mayManage &&
        html`<h2>${t('applications.new')}</h2>
          ${postForm(res, membership.path('/applications'), fields)}`
      }`,
  });
}

export function sendApplicationPage(
  res: Response,
  membership: Membership,
  { id, name, subscriptions }: Application,
): void {
  const path = membership.path(`/applications/${id}`);
  const form = new Form(Object.fromEntries(subscriptions.map((api) => [api, api])));
  const replace = postForm(
    res,
    `${path}/credentials`,
    html`<button class="danger">${t('credentials.replace')}</button>`,
  );
  const remove = postForm(res, `${path}/delete`, html`<button class="danger">${t('delete.button')}</button>`);
  membership.sendPage('/applications', {
    title: name,
    body: html`${postForm(res, path, [subscriptionsField(form), html`<button>${t('applications.save')}</button>`])}
      <h2>${t('credentials.heading')}</h2>
      <p>${t('credentials.shownOnce')}</p>
      ${confirmation(t('credentials.new'), t('credentials.newConsequence'), replace)}
      ${confirmation(t('applications.delete'), t('applications.deleteConsequence'), remove)}`,
  });
}

export function sendCredentialsPage(
  membership: Membership,
  credentials: Credentials,
  settings: Config,
): void {
  const apiUrl = settings.REGISTRY_AUTHORING_URL ?? settings.REGISTRY_URL;
  const block = [
    `SVC_PARTNER_ID=${membership.partnerId}`,
    `SVC_STATUS_REGISTRY_API_URL=${apiUrl}`,
    `SVC_STATUS_REGISTRY_TOKEN_URL=${settings.REGISTRY_TOKEN_URL ?? `${apiUrl}/oauth/token`}`,
    `SVC_STATUS_REGISTRY_CUSTOMER_KEY=${credentials.customer_key}`,
    `SVC_STATUS_REGISTRY_CUSTOMER_SECRET=${credentials.customer_secret}`,
    `SVC_STATUS_REGISTRY_BOOTSTRAP_REFRESH_TOKEN=${credentials.bootstrap_refresh_token}`,
    `SVC_STATUS_REGISTRY_ACCESS_TOKEN=${credentials.access_token}`,
  ];
  const row = (label: string, field: Exclude<keyof Credentials, keyof Application>): [string, Html] => [
    label,
    copyable(field, label, credentials[field]),
  ];
  membership.sendPage('/applications', {
    title: t('credentials.title', { name: credentials.name }),
    body: html`<p class="notice waiting">${t('credentials.store')}</p>
      ${facts([
        row(t('credentials.key'), 'customer_key'),
        row(t('credentials.secret'), 'customer_secret'),
        row(t('credentials.refreshToken'), 'bootstrap_refresh_token'),
        row(t('credentials.accessToken'), 'access_token'),
      ])}
      <h2>${t('credentials.settings')}</h2>
      <p>
        ${t(credentials.subscriptions.includes('status') ? 'credentials.settingsHint' : 'credentials.settingsNeedStatus')}
      </p>
      ${copyable('settings', t('credentials.settings'), block.join('\n'))}
      <p class="after">
        <a class="button" href="${membership.path('/applications')}">${t('credentials.stored')}</a>
      </p>`,
  });
}
