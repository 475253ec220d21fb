import { bodyOf, send } from '@svc-trust/client';
import { FormatError, isArray, isObject, type JsonObject, parseJson, unquote } from '@svc-trust/encoding';
import {
  checkTokenUnderCertificates,
  explainRequest,
  inspectDeeplink,
  type Inspection,
  inspectMdoc,
  inspectToken,
  looksLikeMdoc,
  type MdocOptions,
} from '@svc-trust/wallet';
import { checkOnline } from './check-online';

export interface InspectOptions extends MdocOptions {
  online: boolean;
  allowInsecureLoopback: boolean;
}

// In JSON, other long strings are no mdocs, so it must start with a name that an mdoc has.
const isMdocInJson = (text: string): boolean =>
  looksLikeMdoc(text) &&
  /version|documents|status|nameSpaces|issuerAuth/.test(
    Buffer.from(text.slice(0, 24), 'base64url').toString('latin1'),
  );

function tokensIn(value: unknown): string[] {
  if (typeof value === 'string')
    return /^ey.*~|^[\w+.-]+:\/\/\S*[?&](credential_offer|request_uri|response_uri)/.test(value) ||
      isMdocInJson(value)
      ? [value]
      : [];
  return isArray(value) || isObject(value) ? Object.values(value).flatMap(tokensIn) : [];
}

/** With a certificate, the exit code 0 must mean that something was verified under it. */
function refuseToVerify(what: string, { trustedCertificates }: InspectOptions): void {
  if (trustedCertificates) throw new FormatError(`--trusted-certificate has nothing to verify in ${what}`);
}

/** A request object, or JSON with tokens in it: a vp_token, a credential response, or a verification's evidence. */
async function inspectJson(json: unknown, options: InspectOptions): Promise<Inspection> {
  if (isObject(json) && 'response_uri' in json) {
    refuseToVerify('an unsigned request', options);
    return explainRequest({ kind: 'request', facts: {}, problems: [], decoded: json }, json);
  }
  if (isObject(json) && 'verification_deeplink' in json && !json.evidence)
    refuseToVerify('a verification without evidence; read a finished one with include=evidence', options);
  // A finished verification still has its deeplink, but its evidence is what was meant.
  const source = (isObject(json) && json.evidence) || json;
  const hex = isObject(source) && options.trustedCertificates && source.session_transcript;
  const sessionTranscript =
    options.sessionTranscript ?? (typeof hex === 'string' ? Buffer.from(hex, 'hex') : undefined);
  const parts = await Promise.all(
    tokensIn(source).map((token) => inspectText(token, { ...options, sessionTranscript })),
  );
  if (parts.length === 0)
    throw new FormatError('this JSON holds no credential, presentation, request or deeplink');
  return together(parts);
}

function together(parts: Inspection[]): Inspection {
  if (parts[0] && parts.length === 1) return parts[0];
  const facts = parts.flatMap((part, index) =>
    Object.entries(part.facts).map(([topic, fact]) => [`${index + 1}. ${topic}`, fact] as const),
  );
  const problems = parts.flatMap((part, index) => part.problems.map((problem) => `${index + 1}. ${problem}`));
  return {
    kind: 'response',
    facts: Object.fromEntries(facts),
    problems,
    decoded: { tokens: parts.map(({ decoded }) => decoded) },
  };
}

export async function inspectText(given: string, options: InspectOptions): Promise<Inspection> {
  const { online, allowInsecureLoopback } = options;
  const text = unquote(given);
  if (text === '') throw new FormatError('the input is empty');
  if (/^[{[]/.test(text)) return inspectJson(parseJson(text, 'the input'), options);
  const submitted = /^\w+=[^=]/.test(text) && new URLSearchParams(text);
  if (submitted) return inspectText(submitted.get('vp_token') ?? submitted.get('response') ?? '', options);
  // Mail and terminals wrap long lines, and neither a token nor a URL has white space.
  const joined = text.replace(/\s+/g, '');
  if (/^https?:/i.test(joined) && !/[?&](credential_offer|request_uri|response_uri)/.test(joined)) {
    const body = await bodyOf<string | JsonObject | undefined>(await send(joined));
    if (typeof body === 'string' && /^\s*https?:/i.test(body))
      throw new FormatError('the URL gives no token');
    return inspectText(typeof body === 'object' ? JSON.stringify(body) : (body ?? ''), options);
  }
  if (URL.canParse(joined)) {
    refuseToVerify('a deeplink', options);
    return inspectDeeplink(joined, { online, allowInsecureLoopback });
  }
  if (looksLikeMdoc(joined)) return together(await inspectMdoc(joined, options));
  if (!joined.includes('.'))
    throw new FormatError('this is not a credential, a presentation, a status list or a deeplink');
  const inspection = inspectToken(joined, options.at);
  if (options.trustedCertificates) await checkTokenUnderCertificates(joined, inspection, options);
  else if (['credential', 'presentation', 'status-list'].includes(inspection.kind)) {
    inspection.facts.Signature = online
      ? 'not confirmed'
      : "not checked; --online checks it under the issuer's DID";
    if (online) await checkOnline(joined, inspection, allowInsecureLoopback);
  }
  return inspection;
}
