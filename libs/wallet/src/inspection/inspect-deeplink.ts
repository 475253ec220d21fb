import { bodyOf, send } from '@svc-trust/client';
import {
  FormatError,
  isObject,
  isStringArray,
  type JsonObject,
  messageOf,
  parseJsonObject,
} from '@svc-trust/encoding';
import { PRE_AUTHORIZED_GRANT, readOffer } from '../issuance/read-offer';
import { readRequest, requestByValue } from '../presentation/read-request';
import { explainRequest } from './explain-request';
import { type Inspection, judgeUrl } from './inspection';

export interface DeeplinkOptions {
  /** Whether to follow the deeplink as a wallet does. That uses nothing up. */
  online: boolean;
  allowInsecureLoopback: boolean;
}

async function inspectOffer(
  deeplink: string,
  query: URLSearchParams,
  { online }: DeeplinkOptions,
): Promise<Inspection> {
  const inspection: Inspection = {
    kind: 'offer',
    facts: {},
    problems: [],
    decoded: Object.fromEntries(query),
  };
  const uri = query.get('credential_offer_uri');
  if (uri) {
    inspection.facts['Offer at'] = uri;
    judgeUrl(inspection, 'credential_offer_uri', uri);
    if (!online) return inspection;
  }
  try {
    const given = uri ? await bodyOf(await send(uri)) : query.get('credential_offer');
    const offer = isObject(given) ? given : parseJsonObject(String(given), 'the offer');
    const grant = isObject(offer.grants) && offer.grants[PRE_AUTHORIZED_GRANT];
    inspection.decoded = offer;
    Object.assign(inspection.facts, {
      Issuer: String(offer.credential_issuer),
      Types: [offer.credential_configuration_ids].flat().map(String).join(', '),
      Code: !isObject(grant)
        ? 'none: the person signs in'
        : grant.tx_code
          ? 'pre-authorized, with a transaction code'
          : 'pre-authorized: whoever has this link can collect',
    });
    judgeUrl(inspection, 'credential_issuer', offer.credential_issuer);
    if (!isStringArray(offer.credential_configuration_ids))
      inspection.problems.push('it has no credential_configuration_ids');
    if (!isObject(offer.grants)) inspection.problems.push('it has no grants');
    if (online)
      inspection.facts.Metadata = `read; tokens come from ${(await readOffer(deeplink)).server.token_endpoint}`;
  } catch (error) {
    inspection.problems.push(messageOf(error));
  }
  return inspection;
}

async function inspectRequest(
  deeplink: string,
  query: URLSearchParams,
  options: DeeplinkOptions,
): Promise<Inspection> {
  const facts = { Verifier: String(query.get('client_id')), 'Request at': String(query.get('request_uri')) };
  const inspection: Inspection = { kind: 'request', facts, problems: [], decoded: Object.fromEntries(query) };
  judgeUrl(inspection, 'request_uri', query.get('request_uri'));
  if (!query.get('client_id')) inspection.problems.push('it has no client_id');
  if (!options.online) return inspection;
  try {
    const request: JsonObject = { ...(await readRequest(deeplink, options)) };
    explainRequest(inspection, request);
    inspection.decoded.request = request;
  } catch (error) {
    inspection.problems.push(messageOf(error));
  }
  return inspection;
}

export async function inspectDeeplink(deeplink: string, options: DeeplinkOptions): Promise<Inspection> {
  const query = new URL(deeplink).searchParams;
  if (query.has('credential_offer') || query.has('credential_offer_uri'))
    return inspectOffer(deeplink, query, options);
  if (query.has('request_uri')) return inspectRequest(deeplink, query, options);
  if (query.has('response_uri')) {
    const request = requestByValue(query);
    return explainRequest({ kind: 'request', facts: {}, problems: [], decoded: request }, request);
  }
  throw new FormatError(
    'the deeplink has no credential_offer, credential_offer_uri or request_uri; in a shell, put it in quotes',
  );
}
