import { createPublicKey, type KeyObject } from 'node:crypto';
import { createKeySigner, generatePrivateKey } from '@svc-trust/crypto';
import { createLog, type MethodVersion, TDW } from '@svc-trust/did';
import { ApiClient } from './api-client';

export interface ApplicationCredentials {
  id: string;
  customer_key: string;
  customer_secret: string;
  bootstrap_refresh_token: string;
  access_token: string;
}

/** A partner with a published DID. The keys are private keys in PEM. */
export interface Identity {
  partnerId: string;
  application: ApplicationCredentials;
  entryId: string;
  did: string;
  keys: { update: string; authentication: string; assertion: string };
}

export interface Onboarding {
  registryUrl: string;
  operatorToken: string;
  name: string;
  contactEmail: string;
  method?: MethodVersion;
}

export const AUTHENTICATION_KEY_NAME = 'auth-key-01';
export const ASSERTION_KEY_NAME = 'assert-key-01';

const toPem = (key: KeyObject): string => key.export({ type: 'pkcs8', format: 'pem' }).toString();

/** Registers a partner and an application, makes keys, and publishes their DID. */
export async function onboard({
  registryUrl,
  operatorToken,
  name,
  contactEmail,
  method = TDW,
}: Onboarding): Promise<Identity> {
  const operator = new ApiClient(`${registryUrl}/management/api`, operatorToken);
  const { id: partnerId } = await operator.json<{ id: string }>('POST', '/partners', {
    name,
    contact_email: contactEmail,
  });
  const application = await operator.json<ApplicationCredentials>(
    'POST',
    `/partners/${partnerId}/applications`,
    {
      name,
      subscriptions: ['identifier', 'status'],
    },
  );

  const entries = new ApiClient(
    `${registryUrl}/api/v1/identifier/business-entities/${partnerId}/identifier-entries`,
    application.access_token,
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
