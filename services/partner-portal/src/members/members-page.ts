import type { StorageCipher } from '@svc-trust/crypto';
import { type Markup, type Html, html } from '@svc-trust/http';
import type { Response } from 'express';
import { badge, confirmation, date, table } from '../pages/components';
import { choiceField, Form, postForm } from '../pages/forms';
import type { Membership } from './membership';
import { type Member, profilePlace, ROLES } from './store';

const ROLE_CHOICES = [
  { value: 'viewer', label: 'Viewer', hint: 'Sees everything except credentials, and changes nothing.' },
  { value: 'developer', label: 'Developer', hint: 'Also manages applications and gets their credentials.' },
  { value: 'admin', label: 'Admin', hint: 'Also manages members, and applies as a trusted participant.' },
];

function memberRow(
  res: Response,
  membership: Membership,
  { personId, role, profile, joinedAt }: Member,
  cipher: StorageCipher,
): Markup[] {
  const { name, email } = cipher.decrypt(profile, profilePlace(personId));
  const isSelf = personId === membership.person.id;
  const who = html`${name}${isSelf && ' (you)'}<span class="hint">${email}</span>`;
  if (!membership.may('admin')) return [who, badge(role), date(joinedAt)];
  const options = ROLES.map((option) => html`<option ${option === role && 'selected'}>${option}</option>`);
  const change = html`<div class="row">
    <select name="role" aria-label="Role of ${name}">
      ${options}
    </select>
    <button class="quiet" aria-label="Save the role of ${name}">Save</button>
  </div>`;
  const remove = html`<button class="link" aria-label="Remove ${name}">Remove</button>`;
  const path = membership.path(`/members/${personId}`);
  return [
    who,
    postForm(res, `${path}/role`, change),
    date(joinedAt),
    !isSelf && postForm(res, `${path}/remove`, remove),
  ];
}

function invitationSection(res: Response, membership: Membership, form: Form): Html {
  const open = membership.team.invitations.filter(({ expiresAt }) => expiresAt > new Date());
  const cancel = (id: string): Html =>
    postForm(
      res,
      membership.path(`/invitations/${id}/cancel`),
      html`<button class="link">Cancel the invitation</button>`,
    );
  const fields = [
    choiceField(form, { name: 'role', label: 'Their role' }, 'radio', ROLE_CHOICES),
    html`<button>Create an invitation code</button>`,
  ];
  return html`${
      open.length > 0 &&
      html`<h2>Open invitations</h2>
        ${table(
          ['Role', 'Valid until', 'Action'],
          open.map(({ id, role, expiresAt }) => [badge(role), date(expiresAt), cancel(id)]),
        )}`
    }
    <h2>Invite someone</h2>
    <p>You get a code to pass on. It works once.</p>
    ${postForm(res, membership.path('/invitations'), fields)}`;
}

export function sendMembersPage(
  res: Response,
  membership: Membership,
  cipher: StorageCipher,
  { form = new Form(), problem = '' } = {},
): void {
  const isAdmin = membership.may('admin');
  const rows = membership.team.members.map((member) => memberRow(res, membership, member, cipher));
  const leave = postForm(
    res,
    membership.path(`/members/${membership.person.id}/remove`),
    html`<button class="danger">Leave for good</button>`,
  );
  membership.sendPage('/members', {
    body: html`${problem && html`<p class="notice bad" role="alert">${problem}</p>`}
      ${table(['Member', 'Role', 'Joined', ...(isAdmin ? ['Action'] : [])], rows)}
      ${isAdmin && invitationSection(res, membership, form)}
      <h2>Your membership</h2>
      ${confirmation('Leave this business partner', 'You will need a new invitation to come back.', leave)}`,
  });
}
