import type { RegistryCredentials } from '@svc-trust/http';
import { defaulted, optional, parse, required, secret, type ValuesOf } from '@svc-trust/settings';

const partnerId = (text: string): string =>
  parse.matching(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, 'a UUID')(text.toLowerCase());

/** The settings of a service that publishes status lists. */
export const statusListSettings = {
  SVC_PARTNER_ID: required(partnerId, "The business partner's id in the registry."),
  SVC_STATUS_REGISTRY_API_URL: required(
    parse.baseUrl,
    "The base URL of the registry's status authoring API.",
  ),
  SVC_STATUS_REGISTRY_TOKEN_URL: required(
    parse.baseUrl,
    "The registry's token URL. That of ours ends in /oauth/token.",
  ),
  SVC_STATUS_REGISTRY_CUSTOMER_KEY: secret(
    required(parse.text, 'The customer key of an application with the status API.'),
  ),
  SVC_STATUS_REGISTRY_CUSTOMER_SECRET: secret(required(parse.text, "That application's customer secret.")),
  SVC_STATUS_REGISTRY_ACCESS_TOKEN: secret(
    optional(
      parse.matching(/^[!-~]+$/, 'a token'),
      'An access token to start with. It is renewed when it is refused.',
    ),
  ),
  SVC_STATUS_REGISTRY_BOOTSTRAP_REFRESH_TOKEN: secret(
    optional(
      parse.text,
      'A refresh token to start with. Without a working one, client credentials are used.',
    ),
  ),
  STATUS_LIST_VALIDITY_SEC: defaulted(
    parse.integer(4),
    '2592000',
    'The lifetime of a status list token. A list is signed again after a quarter of it.',
  ),
};

export type StatusListValues = ValuesOf<typeof statusListSettings>;

export const statusEntriesUrl = (settings: StatusListValues, apiVersion: 1 | 2 = 1): string =>
  `${settings.SVC_STATUS_REGISTRY_API_URL}/api/v${apiVersion}/status/business-entities/${settings.SVC_PARTNER_ID}/status-list-entries/`;

export const credentialsIn = (settings: StatusListValues): RegistryCredentials => ({
  settingPrefix: 'SVC_STATUS_REGISTRY',
  tokenUrl: settings.SVC_STATUS_REGISTRY_TOKEN_URL,
  customerKey: settings.SVC_STATUS_REGISTRY_CUSTOMER_KEY,
  customerSecret: settings.SVC_STATUS_REGISTRY_CUSTOMER_SECRET,
  accessToken: settings.SVC_STATUS_REGISTRY_ACCESS_TOKEN,
  refreshToken: settings.SVC_STATUS_REGISTRY_BOOTSTRAP_REFRESH_TOKEN,
});
