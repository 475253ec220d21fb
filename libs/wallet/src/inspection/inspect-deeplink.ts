import { bodyOf, send } from '@svc-trust/client';
import { FormatError, isObject, type JsonObject, messageOf, parseJsonObject, quote } from '@svc-trust/crypto';
import { PRE_AUTHORIZED_GRANT, readOffer } from '../issuance/read-offer';
import { readRequest } from '../presentation/read-request';
import { requestFacts } from './inspect-token';
import type { Inspection } from './inspection';

export interface DeeplinkOptions {
  /** Whether to follow the deeplink as a wallet does. That uses nothing up. */
  online: boolean;
  allowInsecureLoopback: boolean;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1])$/;

/** A URL that a phone cannot use is a common cause of a vague error. */
function judgeUrl({ facts, problems }: Inspection, name: string, url: unknown): void {
  const parsed = typeof url === 'string' ? URL.parse(url) : null;
  if (!parsed) problems.push(`${name} is ${quote(url)}, not a URL`);
  else if (LOOPBACK.test(parsed.hostname))
    facts.Reach = 'only a wallet on this machine, because the URL is a loopback one';
  else if (parsed.protocol !== 'https:')
    problems.push(`${name} ${quote(url)} is not https, which wallets refuse; mend EXTERNAL_URL`);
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
        ? 'no pre-authorized code'
        : grant.tx_code
          ? 'pre-authorized, with a transaction code'
          : 'pre-authorized: whoever has this link can collect',
    });
    judgeUrl(inspection, 'credential_issuer', offer.credential_issuer);
    if (online)
      inspection.facts.Metadata = `read; tokens come from ${(await readOffer(deeplink)).tokenEndpoint}`;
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
  if (!options.online) return inspection;
  try {
    const request: JsonObject = { ...(await readRequest(deeplink, options)) };
    Object.assign(facts, requestFacts(request));
    inspection.decoded.request = request;
  } catch (error) {
    inspection.problems.push(messageOf(error));
  }
  return inspection;
}

export function inspectDeeplink(deeplink: string, options: DeeplinkOptions): Promise<Inspection> {
  const query = new URL(deeplink).searchParams;
  if (query.has('credential_offer') || query.has('credential_offer_uri'))
    return inspectOffer(deeplink, query, options);
  if (query.has('request_uri')) return inspectRequest(deeplink, query, options);
  throw new FormatError(
    'the deeplink has no credential_offer, credential_offer_uri or request_uri; in a shell, put it in quotes',
  );
}
