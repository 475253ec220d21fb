import { randomInt, randomUUID } from 'node:crypto';
import { sha256 } from '@svc-trust/crypto';
import { html, pathId } from '@svc-trust/http';
import { copyable, date, facts, Form, PageRefusal, textField } from '@svc-trust/web';
import type { RequestHandler, Response } from 'express';
import { t } from '../messages';
import { oneOf, postForm, requiredText } from '../pages/forms';
import { sendPage } from '../pages/layout';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { signedIn } from '../sign-in/guards';
import { sendMembersPage } from './members-page';
import { Membership } from './membership';
import { newMember, type Role, ROLES } from './store';

// Without the letters and digits that people take for each other. Twenty of them are 98 bits.
const ALPHABET = 'ABCDEFGHJKMNPQRSTVWXYZ23456789';
const MAX_OPEN_INVITATIONS = 100;

const newCode = (): string =>
  Array.from({ length: 4 }, () =>
    Array.from({ length: 5 }, () => ALPHABET[randomInt(ALPHABET.length)]).join(''),
  ).join('-');
const hashOf = (code: string): string => sha256(code.toUpperCase().replace(/[^A-Z0-9]/g, ''));

export function invite(portal: Portal): RequestHandler {
  const { teams, settings, cipher } = portal;
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'admin');
    const form = await Form.read(req, [oneOf('role', ROLES, 'invite.noRole')]);
    const now = new Date();
    if (
      membership.team.invitations.filter(({ expiresAt }) => expiresAt > now).length >= MAX_OPEN_INVITATIONS
    ) {
      form.errors.set('role', t('invite.limit', { count: MAX_OPEN_INVITATIONS }));
    }
    if (!form.isValid) {
      sendMembersPage(res.status(400), membership, cipher, { form });
      return;
    }
    const [_id, code, role] = [membership.partnerId, newCode(), form.get('role') as Role];
    const expiresAt = new Date(now.getTime() + settings.INVITATION_TTL_SEC * 1000);
    await teams.updateOne({ _id }, { $pull: { invitations: { expiresAt: { $lte: now } } } });
    const invitation = {
      id: randomUUID(),
      codeHash: hashOf(code),
      role,
      invitedBy: membership.person.id,
      expiresAt,
    };
    const { matchedCount } = await teams.updateOne(
      { _id, ...membership.stillAdmin },
      { $push: { invitations: invitation } },
    );
    if (matchedCount === 0) throw new PageRefusal(403, 'forbidden', t('guard.noLongerAdmin'));
    membership.sendPage('/members', {
      title: t('invite.title'),
      body: html`<p class="notice waiting">${t('invite.shownOnce')}</p>
        ${facts([
          [t('invite.code'), copyable('code', t('invite.code'), code)],
          [t('invite.where'), `${settings.EXTERNAL_URL}/join`],
          [t('label.role'), t(`role.${role}`)],
          [t('label.validUntil'), date(expiresAt)],
        ])}
        <a href="${membership.path('/members')}">${t('invite.back')}</a>`,
    });
  };
}

export function cancelInvitation(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'admin');
    await portal.teams.updateOne(
      { _id: membership.partnerId },
      { $pull: { invitations: { id: pathId(req) } } },
    );
    redirectTo(res, membership.path('/members'), 'invitation-cancelled');
  };
}

function sendJoinPage(res: Response, form: Form): void {
  const code = textField(form, {
    name: 'code',
    label: t('invite.code'),
    hint: t('join.hint'),
  });
  sendPage(res, {
    title: t('join.title'),
    body: postForm(res, '/join', [code, html`<button>${t('join.button')}</button>`]),
    address: '/join',
  });
}

export const showJoin: RequestHandler = (_req, res) => {
  signedIn(res);
  sendJoinPage(res, new Form());
};

export function join({ teams, cipher }: Portal): RequestHandler {
  return async (req, res) => {
    const person = signedIn(res);
    const form = await Form.read(req, [requiredText('code', 'join.noCode')]);
    const codeHash = hashOf(form.get('code'));
    const isOpen = { invitations: { $elemMatch: { codeHash, expiresAt: { $gt: new Date() } } } };
    const team = await teams.findOne(isOpen);
    const role = team?.invitations.find((invitation) => invitation.codeHash === codeHash)?.role;
    if (team && role) {
      // One write uses the code up and adds the member.
      const { matchedCount } = await teams.updateOne(
        { _id: team._id, ...isOpen, 'members.personId': { $ne: person.id } },
        { $pull: { invitations: { codeHash } }, $push: { members: newMember(person, role, cipher) } },
      );
      if (matchedCount === 1) {
        redirectTo(res, `/partners/${team._id}`, 'joined');
        return;
      }
    }
    const isMember = team?.members.some(({ personId }) => personId === person.id);
    const problem = isMember ? t('join.member') : t('join.unknown');
    if (form.isValid) form.errors.set('code', problem);
    sendJoinPage(res.status(400), form);
  };
}
