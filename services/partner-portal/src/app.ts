import { createHttpApp, limitByAddress, type Router } from '@svc-trust/http';
import { actOnce } from '@svc-trust/web';
import type { Express } from 'express';
import * as applications from './applications/routes';
import { showDirectory, showParticipant } from './directory/routes';
import * as publishing from './entries/publish-did';
import { showEntries } from './entries/show-entries';
import * as invitations from './members/invitations';
import * as members from './members/routes';
import * as decisions from './operator/decisions';
import * as lists from './operator/lists';
import * as operator from './operator/routes';
import { portalSite, sendErrorPage } from './pages/layout';
import { applyForTrust, showTrust } from './participation/routes';
import { deletePartner, showOverview } from './partners/overview';
import { showHome } from './partners/home';
import { register, showRegistration } from './partners/register';
import type { Portal } from './portal';
import { guardForms, loadSession } from './sign-in/guards';
import { signIn, signOut } from './sign-in/routes';

const PARTNER = '/partners/:partner';
const REQUEST = '/operator/requests/:id';

export function createApp(portal: Portal): Express {
  const { start, finish } = signIn(portal);
  const site = portalSite(portal.settings);
  const addRoutes = (app: Router): void => {
    site.mount(app);
    app.use(limitByAddress(portal, 'pages'), loadSession(portal));
    // Before the guard, because a second click finds the session gone.
    app.post('/sign-out', signOut(portal));
    app.use(guardForms(portal), actOnce(portal.sentForms, portal.settings.SESSION_TTL_SEC));

    app.get('/', showHome(portal));
    app.get('/directory', showDirectory(portal));
    app.get('/directory/:id', showParticipant(portal));
    app.get('/sign-in', start);
    app.get('/sign-in/callback', finish);

    app.get('/register', showRegistration);
    app.post('/register', register(portal));
    app.get('/join', invitations.showJoin);
    app.post('/join', invitations.join(portal));
    app.get(PARTNER, showOverview(portal));
    app.post(`${PARTNER}/delete`, deletePartner(portal));
    app.get(`${PARTNER}/entries`, showEntries(portal));
    app.post(`${PARTNER}/entries`, publishing.reserveAddress(portal));
    app.get(`${PARTNER}/entries/:id`, publishing.showEntry(portal));
    app.post(`${PARTNER}/entries/:id`, publishing.uploadLog(portal));
    app.get(`${PARTNER}/trust`, showTrust(portal));
    app.post(`${PARTNER}/trust`, applyForTrust(portal));

    app.get(`${PARTNER}/members`, members.showMembers(portal));
    app.post(`${PARTNER}/members/:id/role`, members.changeRole(portal));
    app.post(`${PARTNER}/members/:id/remove`, members.removeMember(portal));
    app.post(`${PARTNER}/invitations`, invitations.invite(portal));
    app.post(`${PARTNER}/invitations/:id/cancel`, invitations.cancelInvitation(portal));

    app.get(`${PARTNER}/applications`, applications.listApplications(portal));
    app.post(`${PARTNER}/applications`, applications.createApplication(portal));
    app.get(`${PARTNER}/applications/:id`, applications.showApplication(portal));
    app.post(`${PARTNER}/applications/:id`, applications.changeSubscriptions(portal));
    app.post(`${PARTNER}/applications/:id/credentials`, applications.replaceCredentials(portal));
    app.post(`${PARTNER}/applications/:id/delete`, applications.deleteApplication(portal));

    app.get('/operator', operator.showQueue(portal));
    app.get(REQUEST, operator.showRequest(portal));
    app.post(`${REQUEST}/approve`, decisions.approve(portal));
    app.post(`${REQUEST}/reject`, decisions.reject(portal));
    app.post(`${REQUEST}/withdraw`, decisions.withdraw(portal));
    app.post(`${REQUEST}/grant`, decisions.grantType(portal));
    app.post(`${REQUEST}/ungrant`, decisions.withdrawType(portal));

    app.get(lists.TYPES_PATH, lists.showTypes(portal));
    app.post(lists.TYPES_PATH, lists.protectType(portal));
    app.post(`${lists.TYPES_PATH}/remove`, lists.unprotectType(portal));
    app.get(lists.FLAGS_PATH, lists.showFlags(portal));
    app.post(lists.FLAGS_PATH, lists.flagActor(portal));
    app.post(`${lists.FLAGS_PATH}/remove`, lists.unflagActor(portal));
  };
  const app = createHttpApp(portal, addRoutes, sendErrorPage);
  app.locals.site = site;
  return app;
}
