// A shop that signs people in with their wallets. It knows nothing of credentials: all it uses is openid-client.
import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import * as oidc from 'openid-client';
import { shopPage, type Visitor } from './page';

const { PORT = '', SIGN_IN_URL = '', CLIENT_ID = '', CLIENT_SECRET = '' } = process.env;
const SHOP = `http://localhost:${PORT}`;

interface Session extends Visitor {
  /** By `state`, because each tab may have a sign-in under way. */
  pending?: Map<string, oidc.AuthorizationCodeGrantChecks>;
  idToken?: string;
}

// A real shop has these in its database.
const sessions = new Map<string, Session>();
const visitsBySubject = new Map<string, number>();

const provider = await oidc.discovery(new URL(SIGN_IN_URL), CLIENT_ID, CLIENT_SECRET, undefined, {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the local stack is plain http
  execute: [oidc.allowInsecureRequests],
});

async function startSignIn(session: Session, scope: string): Promise<URL> {
  const [pkceCodeVerifier, expectedState] = [oidc.randomPKCECodeVerifier(), oidc.randomState()];
  (session.pending ??= new Map()).set(expectedState, { pkceCodeVerifier, expectedState });
  return oidc.buildAuthorizationUrl(provider, {
    redirect_uri: `${SHOP}/callback`,
    scope: `openid ${scope}`,
    state: expectedState,
    code_challenge: await oidc.calculatePKCECodeChallenge(pkceCodeVerifier),
    code_challenge_method: 'S256',
  });
}

async function finishSignIn(session: Session, url: URL): Promise<Session> {
  const state = url.searchParams.get('state') ?? '';
  const pending = session.pending?.get(state);
  session.pending?.delete(state);
  if (!pending) return { ...session, problem: 'no sign-in was under way' };
  try {
    const tokens = await oidc.authorizationCodeGrant(provider, url, pending);
    const { sub, age_over_18: isAdult, given_name: name } = tokens.claims() as oidc.IDToken;
    if (typeof name !== 'string') return { ...session, isAdult: isAdult === true };
    // For one person, `sub` is the same at every sign-in with the scope profile.
    const visits = (visitsBySubject.get(sub) ?? 0) + 1;
    visitsBySubject.set(sub, visits);
    return { ...session, customer: { name, visits }, idToken: tokens.id_token };
  } catch (error) {
    const isRefusal = error instanceof oidc.AuthorizationResponseError;
    return {
      ...session,
      problem: isRefusal ? `${String(error.error_description)} (${error.error})` : String(error),
    };
  }
}

async function handle(req: IncomingMessage, res: ServerResponse): Promise<unknown> {
  const url = new URL(req.url ?? '/', SHOP);
  const [, id = ''] = /\bdemo-shop=([\w-]+)/.exec(req.headers.cookie ?? '') ?? [];
  const session = sessions.get(id) ?? {};
  const redirect = (to: URL | string, next: Session): unknown => {
    // A session that changes gets a new id, so that none from before a sign-in is worth stealing.
    const newId = next === sessions.get(id) ? id : randomUUID();
    sessions.delete(id);
    sessions.set(newId, next);
    return res
      .writeHead(303, { location: String(to), 'set-cookie': `demo-shop=${newId}; HttpOnly; SameSite=Lax` })
      .end();
  };
  switch (`${String(req.method)} ${url.pathname}`) {
    case 'GET /prove-age':
      return redirect(await startSignIn(session, 'age_over_18'), session);
    case 'GET /sign-in':
      return redirect(await startSignIn(session, 'profile'), session);
    case 'GET /callback':
      return redirect('/', await finishSignIn({ ...session, problem: undefined }, url));
    case 'POST /sign-out': {
      const { idToken: hint } = session;
      const back = { post_logout_redirect_uri: `${SHOP}/` };
      return redirect(hint ? oidc.buildEndSessionUrl(provider, { ...back, id_token_hint: hint }) : '/', {});
    }
    case 'GET /':
      return res
        .writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' })
        .end(shopPage(session));
    default:
      return res.writeHead(404).end();
  }
}

createServer((req, res) => {
  handle(req, res).catch((error: unknown) =>
    res.writeHead(500, { 'content-type': 'text/plain' }).end(String(error)),
  );
}).listen(Number(PORT), '127.0.0.1');
