import { quote } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';
import { type ClientIdPrefix, type Profile, PROFILES, type ResponseMode } from '@svc-trust/verifications';
import type { CreateRequest } from './create-request';

export interface ChosenOptions {
  profile: Profile;
  prefix: ClientIdPrefix;
  isSigned: boolean;
  responseMode: ResponseMode;
}

/** The profile's defaults under the request's own choices. Refuses a field that contradicts the profile. */
export function chooseWireOptions(body: CreateRequest, profile: Profile): ChosenOptions {
  const { clientIdPrefixes, signed, responseModes, formats, takesPresentationExchange, passedBy } =
    PROFILES[profile];
  const contradiction = (field: string, rule: string): Error =>
    invalidRequest(`${field}: the profile ${profile} ${rule}`);
  const checkAmong = (field: string, given: string, allowed: readonly string[]): void => {
    if (!allowed.includes(given))
      throw contradiction(field, `takes ${allowed.join(' or ')}, not ${quote(given)}`);
  };
  const {
    client_id_prefix: prefix = clientIdPrefixes[0],
    jwt_secured_authorization_request: isSigned = signed[0],
    response_mode: responseMode = responseModes[0],
  } = body;
  if (body.presentation_definition && !takesPresentationExchange)
    throw contradiction('presentation_definition', 'takes only dcql_query');
  if (!signed.includes(isSigned))
    throw contradiction(
      'jwt_secured_authorization_request',
      `${isSigned ? 'never' : 'always'} signs its requests`,
    );
  if (body.request_uri_method && passedBy === 'value')
    throw contradiction('request_uri_method', 'has no request_uri');
  if (PROFILES[profile].hasSimpleWallets) {
    const repeated = body.dcql_query?.credentials.findIndex(({ multiple }) => multiple) ?? -1;
    const narrowed = body.verifier_info?.findIndex(({ credential_ids: ids }) => ids) ?? -1;
    if (body.transaction_data) throw contradiction('transaction_data', 'has none');
    if (repeated >= 0)
      throw contradiction(`dcql_query.credentials[${repeated}].multiple`, 'takes one credential');
    if (narrowed >= 0) throw contradiction(`verifier_info[${narrowed}].credential_ids`, 'has none');
    checkAmong('request_uri_method', body.request_uri_method ?? 'get', ['get']);
  }
  checkAmong('client_id_prefix', prefix, clientIdPrefixes);
  checkAmong('response_mode', responseMode, responseModes);
  for (const [index, { format }] of body.dcql_query?.credentials.entries() ?? [])
    checkAmong(`dcql_query.credentials[${index}].format`, format, formats);
  return { profile, prefix, isSigned, responseMode };
}
