import { html } from '@svc-trust/http';
import { Form, textField } from '@svc-trust/web';
import type { RequestHandler, Response } from 'express';
import { namePlace, newMember } from '../members/store';
import { t } from '../messages';
import { emailAddress, postForm, requiredText } from '../pages/forms';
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
      label: t('label.name'),
      hint: t('register.nameHint'),
    }),
    textField(
      form,
      {
        name: 'contact_email',
        label: t('label.contact'),
        hint: t('register.contactHint'),
      },
      'email',
    ),
    html`<button>${t('register.button')}</button>`,
  ];
  sendPage(res, {
    title: t('register.title'),
    body: postForm(res, '/register', fields),
    address: '/register',
  });
}

export const showRegistration: RequestHandler = (_req, res) => {
  sendRegistrationPage(res, new Form({ contact_email: signedIn(res).email }));
};

export function register({ registry, teams, cipher }: Portal): RequestHandler {
  return async (req, res) => {
    const person = signedIn(res);
    const form = await Form.read(req, [
      requiredText('name', 'register.noName'),
      emailAddress('contact_email'),
    ]);
    if ((await teams.countDocuments({ 'members.personId': person.id })) >= MAX_PARTNERS_PER_PERSON) {
      form.errors.set('name', t('register.limit', { count: MAX_PARTNERS_PER_PERSON }));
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
