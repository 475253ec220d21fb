import type { StorageCipher } from '@svc-trust/crypto';
import { type Markup, type Html, html } from '@svc-trust/http';
import { badge, choiceField, confirmation, date, Form, table } from '@svc-trust/web';
import type { Response } from 'express';
import { t } from '../messages';
import { postForm } from '../pages/forms';
import type { Membership } from './membership';
import { type Member, profilePlace, ROLES } from './store';

function memberRow(
  res: Response,
  membership: Membership,
  { personId, role, profile, joinedAt }: Member,
  cipher: StorageCipher,
): Markup[] {
  const { name, email } = cipher.decrypt(profile, profilePlace(personId));
  const isSelf = personId === membership.person.id;
  const who = html`${isSelf ? t('members.self', { name }) : name}<span class="hint">${email}</span>`;
  if (!membership.may('admin')) return [who, badge(t(`role.${role}`)), date(joinedAt)];
  const options = ROLES.map(
    (option) =>
      html`<option value="${option}" ${option === role && 'selected'}>${t(`role.${option}`)}</option>`,
  );
  const change = html`<div class="row">
    <select name="role" aria-label="${t('members.roleOf', { name })}">
      ${options}
    </select>
    <button class="quiet" aria-label="${t('members.saveRoleOf', { name })}">${t('members.save')}</button>
  </div>`;
  const remove = html`<button class="link" aria-label="${t('members.removeName', { name })}">
    ${t('members.remove')}
  </button>`;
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
      html`<button class="link">${t('invite.cancel')}</button>`,
    );
  const roles = ROLES.map((value) => ({ value, label: t(`role.${value}`), hint: t(`role.${value}.hint`) }));
  const fields = [
    choiceField(form, { name: 'role', label: t('invite.role') }, 'radio', roles),
    html`<button>${t('invite.button')}</button>`,
  ];
  return html`${
      open.length > 0 &&
      html`<h2>${t('invite.open', { count: open.length })}</h2>
        ${table(
          [t('label.role'), t('label.validUntil'), t('label.action')],
          open.map(({ id, role, expiresAt }) => [badge(t(`role.${role}`)), date(expiresAt), cancel(id)]),
        )}`
    }
    <h2>${t('invite.heading')}</h2>
    <p>${t('invite.lead')}</p>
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
    html`<button class="danger">${t('members.leaveButton')}</button>`,
  );
  membership.sendPage('/members', {
    body: html`${problem && html`<p class="notice bad" role="alert">${problem}</p>`}
      ${table([t('members.column'), t('label.role'), t('members.joined'), ...(isAdmin ? [t('label.action')] : [])], rows)}
      ${isAdmin && invitationSection(res, membership, form)}
      <h2>${t('members.own')}</h2>
      ${confirmation(t('members.leave'), t('members.leaveConsequence'), leave)}`,
  });
}
