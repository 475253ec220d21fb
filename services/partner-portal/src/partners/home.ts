import { html } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import { namePlace } from '../members/store';
import { badge, emptyState, table } from '../pages/components';
import { sendPage } from '../pages/layout';
import type { Portal } from '../portal';
import { sessionOf } from '../sign-in/guards';

const WELCOME = html`<p class="lead">
    Register your organisation, publish its keys, and be listed as a trusted participant. Wallets and
    verifiers then know who you are.
  </p>
  <p class="row">
    <a class="button" href="/sign-in">Sign in to start</a>
    <a class="button quiet" href="/directory">Search the directory</a>
  </p>
  <h2>How it works</h2>
  <ol class="steps">
    <li><strong>Register</strong>Create a business partner, and invite the people who work on it.</li>
    <li>
      <strong>Publish your DID</strong>Get credentials for the registry, and upload your public keys to it.
    </li>
    <li>
      <strong>Become trusted</strong>Apply to the operator, who confirms your name and what you may issue.
    </li>
  </ol>`;

export function showHome({ teams, cipher }: Portal): RequestHandler {
  return async (_req, res) => {
    const person = sessionOf(res)?.person;
    if (!person) {
      sendPage(res, { title: 'Issue and verify digital credentials', body: WELCOME });
      return;
    }
    const found = await teams.find({ 'members.personId': person.id }, { sort: { createdAt: 1 } }).toArray();
    const rows = found.map(({ _id, partnerName, members }) => [
      html`<a href="/partners/${_id}">${cipher.decrypt(partnerName, namePlace(_id))}</a>`,
      badge(members.find(({ personId }) => personId === person.id)?.role ?? ''),
      html`<code>${_id}</code>`,
    ]);
    const list =
      rows.length > 0
        ? table(['Business partner', 'Your role', 'Partner id'], rows)
        : emptyState(
            'You belong to no business partner yet',
            'Register your organisation, or join it with a code from one of its admins.',
          );
    sendPage(res, {
      title: 'Your business partners',
      body: html`${list}
        <p class="row">
          <a class="button" href="/register">Register a business partner</a>
          <a class="button quiet" href="/join">Join with a code</a>
        </p>`,
    });
  };
}
