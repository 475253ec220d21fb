import { createHttpApp, limitByAddress, type Router, toOAuthDto } from '@svc-trust/http';
import type { Express } from 'express';
import { sendErrorPage, sendHomePage } from './pages/notice-pages';
import { pagePath, PATHS } from './provider/create-provider';
import { fixOrigin, speakProtocol } from './provider/routes';
import type { SignIn } from './sign-in';
import * as visits from './visits/routes';

const VISIT = pagePath(':client', ':uid');
const DISCOVERY = ['/.well-known/openid-configuration', '/.well-known/oauth-authorization-server'];

const isForPrograms = (path: string): boolean =>
  [...DISCOVERY, PATHS.jwks, PATHS.token, PATHS.userinfo].includes(path) || path.endsWith('/status');

export function createApp(signIn: SignIn): Express {
  const protocol = speakProtocol(signIn);
  const addRoutes = (app: Router): void => {
    signIn.site.mount(app);
    app.use(limitByAddress(signIn, 'pages'), fixOrigin(signIn));

    app.get('/', (_req, res) => sendHomePage(signIn, res));
    app.get(VISIT, visits.showVisit(signIn));
    app.get(`${VISIT}/status`, visits.readStatus(signIn));
    app.get(`${VISIT}/return`, visits.returnFromWallet(signIn));
    app.post(`${VISIT}/retry`, visits.tryAgain(signIn));
    app.post(`${VISIT}/back`, visits.goBack(signIn));

    for (const path of [...DISCOVERY, PATHS.jwks, `${PATHS.authorization}/:uid`]) app.get(path, protocol);
    for (const path of [PATHS.authorization, PATHS.userinfo, PATHS.end_session]) {
      app.get(path, protocol);
      app.post(path, protocol);
    }
    app.post(PATHS.token, protocol);
  };
  return createHttpApp(signIn, addRoutes, (res, refusal) =>
    isForPrograms(res.req.path) ? res.json(toOAuthDto(refusal)) : sendErrorPage(signIn, res, refusal),
  );
}
