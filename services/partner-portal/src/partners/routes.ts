import { html } from '@svc-trust/http';
import type { RequestHandler, Response } from 'express';
import { Membership } from '../members/membership';
import { namePlace, newMember } from '../members/store';
import { copyable, date, facts } from '../pages/components';
import { emailAddress, Form, postForm, requiredText, textField } from '../pages/forms';
import { sendPage } from '../pages/layout';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { signedIn } from '../sign-in/guards';

// Each partner has quotas in the registry, which one person must not multiply without end.
const MAX_PARTNERS_PER_PERSON = 50;

function sendRegistrationPage(res: Response, form: Form): void {
  const fields = [
    textField(form, {
      name: 'name',
      label: 'Name',
      hint: 'A company, an institution or a person. The name cannot be changed later.',
    }),
    textField(
      form,
      {
        name: 'contact_email',
        label: 'Contact e-mail',
        hint: 'The operator writes to this address. It is not published.',
      },
      'email',
    ),
    html`<button>Register</button>`,
  ];
  sendPage(res, { title: 'Register a business partner', body: postForm(res, '/register', fields) });
}

export const showRegistration: RequestHandler = (_req, res) => {
  sendRegistrationPage(res, new Form({ contact_email: signedIn(res).email }));
};

export function register({ registry, teams, cipher }: Portal): RequestHandler {
  return async (req, res) => {
    const person = signedIn(res);
    const form = await Form.read(req, [
      requiredText('name', "Enter the partner's name."),
      emailAddress('contact_email'),
    ]);
    if ((await teams.countDocuments({ 'members.personId': person.id })) >= MAX_PARTNERS_PER_PERSON) {
      form.errors.set(
        'name',
        `You belong to ${MAX_PARTNERS_PER_PERSON} partners, which is the limit. Leave one first.`,
      );
    }
    if (!form.isValid) {
      sendRegistrationPage(res.status(400), form);
      return;
    }
    const { id, name } = await registry.createPartner(
      { name: form.get('name'), contact_email: form.get('contact_email') },
      person,
    );
    await teams.insertOne({
      _id: id,
      formatVersion: 1,
      partnerName: cipher.encrypt(name, namePlace(id)),
      members: [newMember(person, 'admin', cipher)],
      invitations: [],
      createdAt: new Date(),
    });
    redirectTo(res, `/partners/${id}`, 'registered');
  };
}

export function showOverview(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'viewer');
    const partner = await portal.registry.partner(membership.partnerId);
    membership.sendPage('', {
      body: html`${facts([
          ['Partner id', copyable('partner-id', 'the partner id', partner.id)],
          ['Contact e-mail', partner.contact_email],
          ['Registered', date(partner.created_at)],
        ])}
        <h2>Getting started</h2>
        <ol class="steps">
          <li>
            <strong><a href="${membership.path('/applications')}">Create an application</a></strong
            >It gives your software credentials for the registry.
          </li>
          <li>
            <strong><a href="${membership.path('/entries')}">Publish a DID</a></strong
            >Your software uploads its public keys with those credentials.
          </li>
          <li>
            <strong><a href="${membership.path('/trust')}">Apply to be trusted</a></strong
            >The operator confirms whose DID it is.
          </li>
        </ol>`,
    });
  };
}
