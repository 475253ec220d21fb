import { createPublicKey } from 'node:crypto';
import { createKeySigner, generatePrivateKey, toKeyPem } from '@svc-trust/crypto';
import { createLog, type MethodVersion, TDW } from '@svc-trust/did';
import { authoringClient, operatorClient } from './api/index';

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

/** Registers a partner and an application, makes keys, and publishes their DID. */
export async function onboard(options: Registration & { method?: MethodVersion }): Promise<Identity> {
  return publishIdentity(options.registryUrl, await registerPartner(options), options.method);
}

export async function registerPartner(registration: Registration): Promise<Membership> {
  const { registryUrl, operatorToken, name, contactEmail } = registration;
  const operator = operatorClient({ url: registryUrl, apiKey: operatorToken });
  const { id: partnerId } = await operator.createPartner({ name, contact_email: contactEmail });
  const application = await operator.createApplication(partnerId, {
    name,
    subscriptions: ['identifier', 'status'],
  });
  return { partnerId, application };
}

/** Makes keys, and publishes their DID in a new entry. */
export async function publishIdentity(
  registryUrl: string,
  { partnerId, application }: Membership,
  method: MethodVersion = TDW,
): Promise<Identity> {
  const { customer_key: customerKey, customer_secret: customerSecret } = application;
  const registry = authoringClient({ url: registryUrl, customerKey, customerSecret });
  const entry = await registry.createIdentifierEntry(partnerId);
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
  await registry.uploadDidLog(partnerId, entry.id, `${line}\n`);
  const keys = {
    update: toKeyPem(update),
    authentication: toKeyPem(authentication),
    assertion: toKeyPem(assertion),
  };
  return { partnerId, application, entryId: entry.id, did, keys };
}
