import { createHmac } from 'node:crypto';
import { programArgs } from '../paths';
import type { Supervisor } from '../processes/supervisor';
import { localUrl } from '../services/launch';

export const DEMO_SHOP = 'demo-shop';

/** The shop as a client of the sign-in service. */
export interface ShopClient {
  id: string;
  secret: string;
  redirectUri: string;
}

/** A secret that stays the same from run to run, and that a stack of an earlier release gains without a migration. */
export const derivedSecret = (stackKey: string, use: string): string =>
  createHmac('sha256', stackKey).update(use).digest('base64url');

export const shopClient = (port: number, secret: string): ShopClient => ({
  id: DEMO_SHOP,
  secret,
  redirectUri: `${localUrl(port)}/callback`,
});

const AGE_PROOF = 'eu.europa.ec.av.1';

const person = (id: string, vct: string): object => ({
  id,
  format: 'dc+sd-jwt',
  meta: { vct_values: [vct] },
  claims: [{ path: ['given_name'] }, { path: ['family_name'] }],
});

/** The content of SIGN_IN_CONFIG_FILE. `trust` has a verification's fields for whom to trust. */
export function demoSignInConfig({ id, secret, redirectUri }: ShopClient, trust: object): object {
  const verification = (query: object): object => ({ profile: 'oid4vp-1.0', ...trust, dcql_query: query });
  const age = { path: [AGE_PROOF, 'age_over_18'], values: [true] };
  const scopes = {
    age_over_18: {
      purpose: {
        default: 'To check that you may buy wine.',
        de: 'Um zu prüfen, ob Sie Wein kaufen dürfen.',
        fr: 'Pour vérifier que vous pouvez acheter du vin.',
        it: 'Per verificare che possa acquistare vino.',
      },
      verification: verification({
        credentials: [{ id: 'age', format: 'mso_mdoc', meta: { doctype_value: AGE_PROOF }, claims: [age] }],
      }),
      claims: { age_over_18: age.path },
    },
    profile: {
      purpose: {
        default: 'To greet you by name.',
        de: 'Um Sie mit Namen zu begrüssen.',
        fr: 'Pour vous accueillir par votre nom.',
        it: 'Per salutarla per nome.',
      },
      verification: verification({
        credentials: [person('pid', 'urn:eudi:pid:1'), person('id', 'demo-id-v1')],
        credential_sets: [{ options: [['pid'], ['id']] }],
      }),
      claims: { given_name: ['given_name'], family_name: ['family_name'] },
      // The demo's types have nothing better. A real site needs a claim that no two people share.
      subject_claims: ['given_name', 'family_name'],
    },
  };
  const client = {
    id,
    secret,
    name: 'Demo Shop',
    redirect_uris: [redirectUri],
    post_logout_redirect_uris: [new URL('/', redirectUri).href],
    scopes: Object.keys(scopes),
  };
  return { clients: [client], scopes };
}

/** Returns its URL. */
export async function launchDemoShop(
  supervisor: Supervisor,
  { id, secret, redirectUri }: ShopClient,
  urls: { signIn: string; issuer: string },
  program = programArgs(DEMO_SHOP),
): Promise<string> {
  const { origin, port } = new URL(redirectUri);
  await supervisor.start({
    name: DEMO_SHOP,
    command: process.execPath,
    args: program,
    env: {
      PORT: port,
      SIGN_IN_URL: urls.signIn,
      ISSUER_URL: urls.issuer,
      CLIENT_ID: id,
      CLIENT_SECRET: secret,
    },
    isReady: async () => (await fetch(origin)).ok,
  });
  return origin;
}
