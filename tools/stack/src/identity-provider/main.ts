// The local stack's OpenID provider. Anyone may pick any of its accounts, so it listens on loopback only.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { generatePrivateKey, randomToken } from '@svc-trust/crypto';
import { messageOf } from '@svc-trust/encoding';
import Provider, { type ClientMetadata } from 'oidc-provider';
import { LOOPBACK } from '../ports';
import { ACCOUNTS } from './accounts';
import { answerClaimsCallback } from './claims-callback';

// In Compose it listens on the container's address, and the port is published on the host's loopback.
const { LISTEN_ADDRESS = LOOPBACK } = process.env;

const { OIDC_ISSUER_URL = '', OIDC_CLIENT_ID = '', OIDC_CLIENT_SECRET, PORTAL_URL = '' } = process.env;

// The local stack gives these. The Compose file has a sign-in for the portal alone.
const { ISSUER_URL, CLAIMS_CALLBACK_SECRET } = process.env;

const client = (id: string, redirectUri: string): ClientMetadata => ({
  client_id: id,
  client_secret: OIDC_CLIENT_SECRET,
  redirect_uris: [redirectUri],
  id_token_signed_response_alg: 'ES256',
});

const provider = new Provider(OIDC_ISSUER_URL, {
  clients: [
    client(OIDC_CLIENT_ID, `${PORTAL_URL}/sign-in/callback`),
    ...(ISSUER_URL ? [client('issuer', `${ISSUER_URL}/oid4vci/api/signed-in`)] : []),
  ],
  jwks: { keys: [generatePrivateKey('ES256').export({ format: 'jwk' })] },
  cookies: { keys: [randomToken()] },
  claims: { profile: ['name', 'birthdate', 'roles'], email: ['email'] },
  features: { devInteractions: { enabled: false } },
  ttl: { AccessToken: 60, Grant: 600, IdToken: 60, Interaction: 600, Session: 600 },
  findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...ACCOUNTS.get(sub) }) }),
});

const buttons = [...ACCOUNTS].map(
  ([id, { name }]) => `<button name="account" value="${id}">${name}</button>`,
);
const CHOOSER = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Choose a demo account</title>
<style>
  body { font: 1rem/1.5 system-ui, sans-serif; color: #1b2530; max-width: 26rem; margin: 4rem auto; padding: 0 1rem }
  button { display: block; width: 100%; margin: .75rem 0; padding: .75rem; font: inherit; cursor: pointer }
</style>
<main>
  <h1>Choose a demo account</h1>
  <p>This page stands in for the operator's sign-in service, on the local stack only.</p>
  <form method="post">${buttons.join('')}<button name="cancel" value="yes">Cancel</button></form>
</main>`;

async function chooseAccount(req: IncomingMessage, res: ServerResponse): Promise<void> {
  const { params } = await provider.interactionDetails(req, res);
  const form = new URLSearchParams(await text(req));
  if (form.has('cancel')) return provider.interactionFinished(req, res, { error: 'access_denied' });
  const accountId = form.get('account') ?? '';
  if (!ACCOUNTS.has(accountId)) {
    res.writeHead(200, { 'content-type': 'text/html' }).end(CHOOSER);
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  await provider.interactionFinished(req, res, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

const handleProtocol = provider.callback();

function handle(req: IncomingMessage, res: ServerResponse): Promise<void> {
  if (req.url === '/claims' && CLAIMS_CALLBACK_SECRET)
    return answerClaimsCallback(req, res, CLAIMS_CALLBACK_SECRET);
  return req.url?.startsWith('/interaction/') ? chooseAccount(req, res) : handleProtocol(req, res);
}

createServer((req, res) => {
  // Without its session cookies the provider asks every time, which lets one browser try all accounts.
  req.headers.cookie = req.headers.cookie?.replace(/(^|; )_session[^;]*/g, '');
  handle(req, res).catch((error: unknown) =>
    res.writeHead(400, { 'content-type': 'text/plain' }).end(`${messageOf(error)}. Start the sign-in again.`),
  );
}).listen(Number(new URL(OIDC_ISSUER_URL).port), LISTEN_ADDRESS);
