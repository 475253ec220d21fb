import { createPublicKey, type KeyObject } from 'node:crypto';
import { createKeySigner, generatePrivateKey } from '@svc-trust/crypto';
import { createLog, type MethodVersion, TDW } from '@svc-trust/did';
import { ApiClient } from './api-client';

export interface ApplicationCredentials {
  customer_key: string;
  customer_secret: string;
  bootstrap_refresh_token?: string;
  access_token?: string;
}

/** A partner's access to the authoring APIs. */
export interface Membership {
  partnerId: string;
  application: ApplicationCredentials;
}

/** A partner with a published DID. The keys are private keys in PEM. */
export interface Identity extends Membership {
  entryId: string;
  did: string;
  keys: { update: string; authentication: string; assertion: string };
}

export interface Registration {
  registryUrl: string;
  operatorToken: string;
  name: string;
  contactEmail: string;
}

export const AUTHENTICATION_KEY_NAME = 'auth-key-01';
export const ASSERTION_KEY_NAME = 'assert-key-01';

const toPem = (key: KeyObject): string => key.export({ type: 'pkcs8', format: 'pem' }).toString();

/** Registers a partner and an application, makes keys, and publishes their DID. */
export async function onboard(options: Registration & { method?: MethodVersion }): Promise<Identity> {
  return publishIdentity(options.registryUrl, await registerPartner(options), options.method);
}

export async function registerPartner(registration: Registration): Promise<Membership> {
  const { registryUrl, operatorToken, name, contactEmail } = registration;
  const operator = new ApiClient(`${registryUrl}/management/api`, operatorToken);
  const { id: partnerId } = await operator.json<{ id: string }>('POST', '/partners', {
    name,
    contact_email: contactEmail,
  });
  const application = await operator.json<ApplicationCredentials>(
    'POST',
    `/partners/${partnerId}/applications`,
    { name, subscriptions: ['identifier', 'status'] },
  );
  return { partnerId, application };
}

/** Makes keys, and publishes their DID in a new entry. */
export async function publishIdentity(
  registryUrl: string,
  { partnerId, application }: Membership,
  method: MethodVersion = TDW,
): Promise<Identity> {
  const { access_token: accessToken } = await new ApiClient(registryUrl).call<{ access_token: string }>(
    'POST',
    '/oauth/token',
    {
      mediaType: 'application/x-www-form-urlencoded',
      text: new URLSearchParams({
        grant_type: 'client_credentials',
        client_id: application.customer_key,
        client_secret: application.customer_secret,
      }).toString(),
    },
  );
  const entries = new ApiClient(
    `${registryUrl}/api/v1/identifier/business-entities/${partnerId}/identifier-entries`,
    accessToken,
  );
  const entry = await entries.json<{ id: string; identifier_registry_url: string }>('POST', '');
  const [update, authentication, assertion] = [
    generatePrivateKey('EdDSA'),
    generatePrivateKey('ES256'),
    generatePrivateKey('ES256'),
  ];
  const { did, line } = await createLog({
    url: entry.identifier_registry_url,
    method,
    keys: {
      authentication: [{ name: AUTHENTICATION_KEY_NAME, key: createPublicKey(authentication) }],
      assertionMethod: [{ name: ASSERTION_KEY_NAME, key: createPublicKey(assertion) }],
    },
    signer: createKeySigner(update),
    now: new Date(),
  });
  await entries.call('PUT', `/${entry.id}`, { mediaType: 'application/jsonl+json', text: `${line}\n` });
  const keys = { update: toPem(update), authentication: toPem(authentication), assertion: toPem(assertion) };
  return { partnerId, application, entryId: entry.id, did, keys };
}
