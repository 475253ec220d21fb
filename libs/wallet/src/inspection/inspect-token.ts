import {
  applyDisclosures,
  checkKeyBinding,
  checkValidity,
  parseSdJwt,
  readCredential,
  readStatusListToken,
  type Clock,
  type SdJwt,
  StatusList,
} from '@svc-trust/credentials';
import { type Jwt, parseJwt, readJweHeader, showEpoch, SIGNATURE_ALGORITHMS } from '@svc-trust/crypto';
import { didOfKid } from '@svc-trust/did';
import { decodeBase64urlJson, isArray, isObject, type JsonObject } from '@svc-trust/encoding';
import { explainRequest } from './explain-request';
import { clockAt, type Inspection, problemOf, show } from './inspection';

function problemsOf(...checks: (() => unknown)[]): string[] {
  return checks.flatMap((check) => {
    try {
      check();
      return [];
    } catch (error) {
      return problemOf(error);
    }
  });
}

function timesOf({ iat, nbf, exp }: JsonObject): Record<string, string> {
  const times = Object.entries({ Issued: iat, 'Valid from': nbf, 'Valid until': exp });
  return Object.fromEntries(
    times.flatMap(([topic, at]) => (typeof at === 'number' ? [[topic, showEpoch(at)]] : [])),
  );
}

function inspectSdJwt(token: string, clock: Clock): Inspection {
  const sdJwt = parseSdJwt(token);
  const { header, payload } = sdJwt.jwt;
  const entry = isObject(payload.status) && payload.status.status_list;
  const inspection: Inspection = {
    kind: sdJwt.keyBindingToken ? 'presentation' : 'credential',
    facts: {
      Type: show(payload.vct),
      Issuer: show(payload.iss ?? didOfKid(header.kid)),
      'Signing key': header.x5c ? 'that of the first certificate in x5c' : show(header.kid),
      ...timesOf(payload),
      Status: isObject(entry)
        ? `index ${show(entry.idx)} of ${show(entry.uri)}`
        : 'none, so it cannot be revoked',
      Holder: payload.cnf ? 'bound to a key (cnf)' : 'not bound to a key',
    },
    problems: [],
    decoded: { header, payload },
  };
  const { facts, decoded } = inspection;
  const unreadable = problemsOf(() => {
    decoded.disclosures = sdJwt.disclosures.map((encoded, index) =>
      decodeBase64urlJson(encoded, `disclosure ${index + 1}`),
    );
    const { claims, disclosures } = applyDisclosures(sdJwt);
    decoded.claims = claims;
    facts.Disclosed =
      disclosures
        .map(({ location }) => location.join('.'))
        .sort()
        .join(', ') || 'nothing';
  });
  const malformed = problemsOf(() => readCredential(token, { algorithms: SIGNATURE_ALGORITHMS }));
  inspection.problems = [
    ...(malformed.length > 0 ? malformed : unreadable),
    ...problemsOf(
      () => checkValidity(payload, 'it', clock),
      () => inspectKeyBinding(sdJwt, inspection),
    ),
  ];
  return inspection;
}

/** It is judged as of its own time, and for the audience and nonce that it names: only the verifier knows better. */
function inspectKeyBinding(sdJwt: SdJwt, { facts, decoded }: Inspection): void {
  if (!sdJwt.keyBindingToken) return;
  const { header, payload } = parseJwt(sdJwt.keyBindingToken, 'the key binding JWT');
  decoded.key_binding = { header, payload };
  const { aud, nonce, iat } = payload;
  const audience = show(isArray(aud) ? aud[0] : aud);
  Object.assign(facts, { 'Presented to': audience, Nonce: show(nonce) });
  if (typeof iat === 'number') facts['Presented at'] = showEpoch(iat);
  const policy = { required: true, audience, nonce: show(nonce), algorithms: SIGNATURE_ALGORITHMS };
  checkKeyBinding(sdJwt, policy, clockAt(new Date(Number(iat) * 1000)));
}

const STATUS_NAMES = ['valid', 'revoked', 'suspended'];
const INDEXES_SHOWN = 1000;

function inspectStatusList(token: string, { header, payload }: Jwt, clock: Clock): Inspection {
  const facts: Inspection['facts'] = {
    Address: show(payload.sub),
    'Signing key': show(header.kid),
    ...timesOf(payload),
  };
  const indexes: Record<string, number[]> = {};
  const count = (): void => {
    const list = StatusList.decode(payload.status_list);
    const counts = new Map<string, number>();
    for (let index = 0; index < list.length; index++) {
      const value = list.get(index);
      if (value === 0) continue;
      const name = STATUS_NAMES[value] ?? `with the value ${value}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      if ((indexes[name] ??= []).length < INDEXES_SHOWN) indexes[name].push(index);
    }
    facts.Entries = `${list.length} of ${list.bits} bits`;
    facts['Not valid'] = [...counts].map(([name, total]) => `${total} ${name}`).join(', ') || 'none';
  };
  const problems = problemsOf(
    count,
    () => readStatusListToken(token, show(payload.sub)),
    () => checkValidity(payload, 'it', clock),
  );
  return { kind: 'status-list', facts, problems, decoded: { header, payload, indexes } };
}

/** Decodes a token, and checks all that needs no network. No issuer's signature is checked here. */
export function inspectToken(token: string, at = new Date()): Inspection {
  const clock = clockAt(at);
  if (token.includes('~')) return inspectSdJwt(token, clock);
  if (token.split('.').length === 5) {
    const header = readJweHeader(token);
    const facts = {
      Encrypted: `with ${show(header.enc)} to the key ${show(header.kid)}, whose holder alone can read it`,
    };
    return { kind: 'jwe', facts, problems: [], decoded: { header } };
  }
  const jwt = parseJwt(token, 'it');
  const { header, payload } = jwt;
  if (payload.status_list) return inspectStatusList(token, jwt, clock);
  const problems = problemsOf(() => checkValidity(payload, 'it', clock));
  if (payload._sd) problems.push('malformed_credential: it has no "~", so its disclosures were cut off');
  const inspection: Inspection = {
    kind: 'jwt',
    facts: { Type: show(header.typ), ...timesOf(payload) },
    problems,
    decoded: { header, payload },
  };
  return 'response_uri' in payload || 'dcql_query' in payload
    ? explainRequest({ ...inspection, kind: 'request' }, payload)
    : inspection;
}
