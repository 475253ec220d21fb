import { notFound } from '@svc-trust/http';
import { PageRefusal } from '@svc-trust/web';
import type { Request, RequestHandler, Response } from 'express';
import type { UpdateFilter } from 'mongodb';
import { t } from '../messages';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { signedIn } from '../sign-in/guards';
import { sendMembersPage } from './members-page';
import { Membership } from './membership';
import { type Role, ROLES, type Team } from './store';

export function showMembers(portal: Portal): RequestHandler {
  return async (req, res) =>
    sendMembersPage(res, await Membership.require(portal, req, res, 'viewer'), portal.cipher);
}

/**
 * Gives a member another role, or with none removes them. That an admin remains is a condition of the write,
 * so two admins who leave at once cannot both succeed. Returns false after it has sent the refusal.
 */
async function changeMember(
  portal: Portal,
  req: Request,
  res: Response,
  membership: Membership,
  role: Role | undefined,
): Promise<boolean> {
  const personId = String(req.params.id);
  if (!membership.team.members.some((member) => member.personId === personId))
    throw notFound('member', personId);
  const isLeaving = !role && personId === membership.person.id;
  const anotherAdmin = { members: { $elemMatch: { role: 'admin', personId: { $ne: personId } } } };
  // Whoever is no admin any more must not keep a way back in.
  const theirInvitations = { invitations: { invitedBy: personId } };
  const update: UpdateFilter<Team> = role
    ? { $set: { 'members.$[member].role': role }, ...(role !== 'admin' && { $pull: theirInvitations }) }
    : { $pull: { members: { personId }, ...theirInvitations } };
  const { matchedCount } = await portal.teams.updateOne(
    {
      _id: membership.partnerId,
      $and: [isLeaving ? {} : membership.stillAdmin, role === 'admin' ? {} : anotherAdmin],
    },
    update,
    role && { arrayFilters: [{ 'member.personId': personId }] },
  );
  if (matchedCount === 1) return true;
  const present = await Membership.require(portal, req, res, isLeaving ? 'viewer' : 'admin');
  sendMembersPage(res.status(400), present, portal.cipher, {
    problem: t('members.needsAdmin'),
  });
  return false;
}

export function changeRole(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'admin');
    const role = ROLES.find((candidate) => candidate === (req.body as { role?: string }).role);
    if (!role) throw new PageRefusal(400, 'invalid_request', t('invite.noRole'));
    if (await changeMember(portal, req, res, membership, role))
      redirectTo(res, membership.path('/members'), 'role-changed');
  };
}

export function removeMember(portal: Portal): RequestHandler {
  return async (req, res) => {
    const isSelf = req.params.id === signedIn(res).id;
    const membership = await Membership.require(portal, req, res, isSelf ? 'viewer' : 'admin');
    if (!(await changeMember(portal, req, res, membership, undefined))) return;
    if (isSelf) redirectTo(res, '/', 'left');
    else redirectTo(res, membership.path('/members'), 'member-removed');
  };
}
