import { type Markup, type Html, html } from '@svc-trust/http';
import type { Response } from 'express';
import type { Application, ApplicationWithCredentials as Credentials } from '@svc-trust/client';
import type { Config } from '../config';
import type { Membership } from '../members/membership';
import { badge, confirmation, copyable, date, emptyState, facts, table } from '../pages/components';
import { choiceField, Form, postForm, textField } from '../pages/forms';

export const APIS = [
  {
    value: 'identifier',
    label: 'Identifier API',
    hint: 'Publishes DIDs. Every issuer and verifier needs it once.',
  },
  { value: 'status', label: 'Status API', hint: 'Publishes status lists. An issuer needs it while it runs.' },
];

const subscriptionsField = (form: Form): Html =>
  choiceField(form, { name: 'subscriptions', label: 'Subscriptions' }, 'checkbox', APIS);

const subscriptionBadges = ({ subscriptions }: Application): Markup =>
  subscriptions.length === 0
    ? 'None'
    : APIS.filter(({ value }) => subscriptions.some((held) => held === value)).map(({ label }) => [
        badge(label),
        ' ',
      ]);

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
  const advice = mayManage
    ? 'Create one for each of your services below.'
    : 'A developer or an admin of this partner can create one.';
  const fields = [
    textField(form, { name: 'name', label: 'Name', hint: 'For example: Licence issuer.' }),
    subscriptionsField(form),
    html`<button>Create the application</button>`,
  ];
  membership.sendPage('/applications', {
    body: html`<p>An application holds the credentials with which your software writes to the registry.</p>
      ${rows.length > 0 ? table(['Application', 'Subscriptions', 'Created'], rows) : emptyState('No applications yet', advice)}
      ${
        mayManage &&
        html`<h2>New application</h2>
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
    html`<button class="danger">Replace the credentials</button>`,
  );
  const remove = postForm(res, `${path}/delete`, html`<button class="danger">Delete for good</button>`);
  membership.sendPage('/applications', {
    title: name,
    body: html`${postForm(res, path, [subscriptionsField(form), html`<button>Save the subscriptions</button>`])}
      <h2>Credentials</h2>
      <p>They were shown once and cannot be shown again.</p>
      ${confirmation('Make new credentials', 'The present ones stop working at once, and so does any software that uses them.', replace)}
      ${confirmation('Delete this application', 'Its credentials stop working. What it has published stays readable.', remove)}`,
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
    copyable(field, `the ${label.toLowerCase()}`, credentials[field]),
  ];
  membership.sendPage('/applications', {
    title: `Credentials of ${credentials.name}`,
    body: html`<p class="notice waiting">
        Store them now, as you would a password. They are shown only once.
      </p>
      ${facts([
        row('Customer key', 'customer_key'),
        row('Customer secret', 'customer_secret'),
        row('Bootstrap refresh token', 'bootstrap_refresh_token'),
        row('Access token', 'access_token'),
      ])}
      <h2>As settings</h2>
      <p>
        An issuer takes these lines as they
        are${!credentials.subscriptions.includes('status') && ', once the application has the status API'}.
      </p>
      ${copyable('settings', 'the settings', block.join('\n'))}
      <p class="after">
        <a class="button" href="${membership.path('/applications')}">I have stored them</a>
      </p>`,
  });
}
