import { installPeers, PEERS } from '@svc-trust/bootstrap';
import { signStatusListToken } from '@svc-trust/credentials';
import { epochSeconds, exportPublicJwk } from '@svc-trust/crypto';
import { encodeBase64urlJson } from '@svc-trust/encoding';
import { LOOPBACK, type StoresOptions } from '@svc-trust/stack';
import { listWith, newSigner } from './credentials';
import type { VerifierUnderTest } from './flows';
import { call } from './http';
import { sdJwts } from './sd-jwts';

async function startPeer(
  { ports, supervisor }: StoresOptions,
  name: string,
  file: string,
  env: Record<string, string>,
): Promise<string> {
  await installPeers();
  const port = await ports.take(name);
  const url = `http://${LOOPBACK}:${port}`;
  await supervisor.start({
    name,
    command: process.execPath,
    args: [`${PEERS}/${file}`],
    env: { ...env, PORT: String(port), NODE_ENV: 'production' },
    isReady: async () => (await call(`${url}/`)).status === 404,
  });
  return url;
}

/** Returns the URL at which bare Express serves the token. */
export async function serveBare(options: StoresOptions, name: string, token: string): Promise<string> {
  return `${await startPeer(options, name, 'bare-express.js', { STATUS_LIST: token })}/status-list`;
}

/** Credo reads no did:tdw, so its issuer is a did:jwk, which needs no resolving. */
export async function startCredo(
  options: StoresOptions,
): Promise<Record<'withList' | 'withoutList', VerifierUnderTest>> {
  const signer = newSigner();
  const did = `did:jwk:${encodeBase64urlJson(exportPublicJwk(signer.publicKey))}`;
  const issuer = { did, kid: `${did}#0`, signer };
  const uri = `http://${LOOPBACK}:${await options.ports.take('credo-list')}/status-list`;
  const iat = epochSeconds(new Date());
  await serveBare(
    options,
    'credo-list',
    await signStatusListToken(listWith(0.01), { sub: uri, iat, exp: iat + 86_400 }, issuer),
  );
  const managementUrl = await startPeer(options, 'credo', 'credo-verifier.js', {});
  return {
    withList: { managementUrl, headers: {}, credentials: sdJwts(issuer, uri) },
    withoutList: { managementUrl, headers: {}, credentials: sdJwts(issuer) },
  };
}
