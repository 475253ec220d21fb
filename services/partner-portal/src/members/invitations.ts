import { randomInt, randomUUID } from 'node:crypto';
import { sha256 } from '@svc-trust/crypto';
import { ApiError, html, pathId } from '@svc-trust/http';
import type { RequestHandler, Response } from 'express';
import { body } from 'express-validator';
import { copyable, date, facts } from '../pages/components';
import { Form, postForm, requiredText, textField } from '../pages/forms';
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
    const form = await Form.read(req, [body('role', 'Choose a role.').isIn([...ROLES])]);
    const now = new Date();
    if (
      membership.team.invitations.filter(({ expiresAt }) => expiresAt > now).length >= MAX_OPEN_INVITATIONS
    ) {
      form.errors.set('role', `There are ${MAX_OPEN_INVITATIONS} open invitations. Cancel one first.`);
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
    if (matchedCount === 0)
      throw new ApiError(403, 'forbidden', 'you are no longer an admin of this partner');
    membership.sendPage('/members', {
      title: 'Pass this invitation on',
      body: html`<p class="notice waiting">
          The code is shown only now. Whoever enters it first becomes a member.
        </p>
        ${facts([
          ['Invitation code', copyable('code', 'the invitation code', code)],
          ['Where to enter it', `${settings.EXTERNAL_URL}/join`],
          ['Role', role],
          ['Valid until', date(expiresAt)],
        ])}
        <a href="${membership.path('/members')}">Back to the members</a>`,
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
    label: 'Invitation code',
    hint: 'An admin of the partner gives it to you. It has four groups of five characters.',
  });
  sendPage(res, {
    title: 'Join a business partner',
    body: postForm(res, '/join', [code, html`<button>Join</button>`]),
  });
}

export const showJoin: RequestHandler = (_req, res) => {
  signedIn(res);
  sendJoinPage(res, new Form());
};

export function join({ teams, cipher }: Portal): RequestHandler {
  return async (req, res) => {
    const person = signedIn(res);
    const form = await Form.read(req, [requiredText('code', 'Enter the invitation code.')]);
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
    const problem = isMember
      ? 'You are a member of this partner already.'
      : 'This code is unknown, used or expired. Ask for a new one.';
    if (form.isValid) form.errors.set('code', problem);
    sendJoinPage(res.status(400), form);
  };
}
