import { html, notFound, pathId } from '@svc-trust/http';
import { badge, PageRefusal, tabs } from '@svc-trust/web';
import type { Request, Response } from 'express';
import type { Filter } from 'mongodb';
import { t } from '../messages';
import { type PageContent, sendPage } from '../pages/layout';
import type { Portal } from '../portal';
import { signedIn } from '../sign-in/guards';
import type { Person } from '../sign-in/sessions';
import { namePlace, type Role, ROLES, type Team } from './store';

const SECTIONS = {
  '': 'overview.title',
  '/applications': 'applications.title',
  '/entries': 'entries.title',
  '/trust': 'trust.title',
  '/members': 'members.title',
} as const;

/** The signed-in person as a member of the partner in the path. */
export class Membership {
  private constructor(
    readonly person: Person,
    readonly team: Team,
    readonly role: Role,
    readonly partnerName: string,
    private readonly res: Response,
  ) {}

  /** Read anew for each request, so that a change of role holds at once. A stranger gets 404. */
  static async require(
    { teams, cipher }: Portal,
    req: Request,
    res: Response,
    least: Role,
  ): Promise<Membership> {
    const person = signedIn(res);
    const team = await teams.findOne({ _id: pathId(req, 'partner') });
    const role = team?.members.find(({ personId }) => personId === person.id)?.role;
    if (!team || !role) throw notFound('partner', pathId(req, 'partner'));
    const membership = new Membership(
      person,
      team,
      role,
      cipher.decrypt(team.partnerName, namePlace(team._id)),
      res,
    );
    if (membership.may(least)) return membership;
    const roles = { needed: t(`role.${least}`), held: t(`role.${role}`) };
    throw new PageRefusal(403, 'forbidden', t('guard.role', roles));
  }

  get partnerId(): string {
    return this.team._id;
  }

  may(least: Role): boolean {
    return ROLES.indexOf(this.role) >= ROLES.indexOf(least);
  }

  /** A condition for writes: the role may have been taken away since it was read. */
  get stillAdmin(): Filter<Team> {
    return { members: { $elemMatch: { personId: this.person.id, role: 'admin' } } };
  }

  path(rest = ''): string {
    return `/partners/${this.partnerId}${rest}`;
  }

  sendPage(
    section: keyof typeof SECTIONS,
    page: Pick<PageContent, 'body' | 'address'> & { title?: string },
  ): void {
    const links = Object.entries(SECTIONS).map(([rest, key]) => ({ href: this.path(rest), label: t(key) }));
    const context = html`<p class="partner">${this.partnerName} ${badge(t(`role.${this.role}`))}</p>
      ${tabs(t('label.partner'), links, this.path(section))}`;
    const address = this.res.req.method === 'POST' ? this.path(section) : undefined;
    sendPage(this.res, { title: t(SECTIONS[section]), address, ...page, context });
  }
}
