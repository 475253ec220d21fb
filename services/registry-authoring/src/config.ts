import { didAt } from '@svc-trust/did';
import {
  commonSettings,
  defaulted,
  defineSettings,
  identitySettings,
  inflationSettings,
  mustBeHttps,
  parse,
  required,
  secret,
  type ValuesOf,
} from '@svc-trust/settings';

function didBaseUrl(text: string): string {
  const url = parse.baseUrl(text);
  didAt(url, 'tdw', 'scid');
  return url;
}

export const schema = defineSettings(
  {
    ...commonSettings,
    ...identitySettings,
    ...inflationSettings,
    EXTERNAL_URL: required(
      didBaseUrl,
      'The public https base of DID logs and status lists. It is part of every DID, so it must never change.',
    ),
    OPERATOR_TOKEN: secret(
      required(
        parse.list(parse.bearerSecret),
        'The bearer token of /management. Give two, with a comma, to rotate it.',
      ),
    ),
    ACCESS_TOKEN_TTL_SEC: defaulted(parse.integer(1), '86400', 'The lifetime of an access token.'),
    REFRESH_TOKEN_TTL_SEC: defaulted(parse.integer(1), '604800', 'The lifetime of a refresh token.'),
    MAX_IDENTIFIER_ENTRIES_PER_PARTNER: defaulted(parse.integer(1), '1000', "A partner's quota of DIDs."),
    MAX_STATUS_LISTS_PER_PARTNER: defaulted(parse.integer(1), '1000', "A partner's quota of status lists."),
    AUDIT_RETENTION_DAYS: defaulted(
      parse.integer(1, 36500),
      '730',
      'How long the audit trail keeps a record.',
    ),
  },
  [mustBeHttps('EXTERNAL_URL')],
);

export type Config = ValuesOf<typeof schema.settings>;
