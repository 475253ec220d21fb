// The one port of a stack with PUBLIC_URL. It passes on what wallets and other verifiers need, and nothing else.
import { createServer, request, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { LOOPBACK } from '../ports';
import type { ServiceName } from '../services/launch';

const ROUTES: [prefix: string, service: ServiceName | undefined][] = [
  ['/api/v1/did/', 'registry-authoring'],
  ['/api/v1/statuslist/', 'registry-authoring'],
  ['/api/v1/truststatements/', 'trust-list'],
  // The registry's upload, which is not public.
  ['/api/v2/status/', undefined],
  ['/api/v2/', 'trust-list'],
  ['/oid4vci/', 'issuer'],
  ['/.well-known/openid-credential-issuer/', 'issuer'],
  ['/.well-known/oauth-authorization-server/', 'issuer'],
  ['/.well-known/openid-configuration/', 'issuer'],
  ['/oid4vp/', 'verifier-oid4vp'],
];

const { PORT = '', PUBLIC_URL = '', SERVICE_PORTS = '' } = process.env;
const ports = JSON.parse(SERVICE_PORTS) as Record<ServiceName, number>;
const basePath = new URL(PUBLIC_URL).pathname.replace(/\/$/, '');

/** The service gets the very path that was judged, with its dot segments resolved. */
function routeOf(target: string): { port: number; path: string } | undefined {
  const url = target.startsWith('/') ? URL.parse(`http://gateway${target}`) : null;
  if (!url) return undefined;
  // A proxy in front may or may not have taken the base path off.
  const paths = [
    url.pathname,
    ...(url.pathname.startsWith(`${basePath}/`) ? [url.pathname.slice(basePath.length)] : []),
  ];
  for (const path of paths.reverse()) {
    const [, service] = ROUTES.find(([prefix]) => `${path}/`.startsWith(prefix)) ?? [];
    if (service) return { port: ports[service], path: path + url.search };
  }
  return undefined;
}

function refuse(res: ServerResponse, status: number, error: string, detail: string): void {
  res.writeHead(status, {
    'content-type': 'application/json',
    ...(status === 503 && { 'retry-after': '2' }),
  });
  res.end(JSON.stringify({ error, error_description: detail, detail }));
}

const server = createServer((req, res) => {
  const route = routeOf(req.url ?? '');
  if (!route)
    return refuse(res, 404, 'not_found', 'this address serves only the routes for wallets and public reads');
  const { expect: _expect, ...given } = req.headers;
  // Told to close, a service would cut off an upload that it refuses, and the refusal with it.
  const headers = { ...given, connection: 'keep-alive' };
  // A new connection each time: on loopback it is cheap, and a kept one could be closing just then.
  const forwarded = request(
    { host: LOOPBACK, ...route, method: req.method, headers, agent: false },
    (answer) => {
      const { connection: _own, 'keep-alive': _hint, ...answered } = answer.headers;
      pipeline(answer, res.writeHead(answer.statusCode ?? 502, answered), () => undefined);
    },
  );
  forwarded.on('error', () => {
    if (!res.headersSent)
      refuse(res, 503, 'temporarily_unavailable', 'the service is not running; try again shortly');
  });
  res.on('close', () => {
    req.unpipe().resume();
    forwarded.destroy();
  });
  req.pipe(forwarded);
});
// Longer than tunnels keep an idle connection, so that they close it first.
server.keepAliveTimeout = 95_000;
server.listen(Number(PORT), LOOPBACK);
