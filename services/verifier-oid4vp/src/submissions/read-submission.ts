import type { DcqlQuery, PresentationDefinition } from '@svc-trust/credentials';
import { type DecryptionOptions, decryptJson, matchesHash, readJweHeader, sha256 } from '@svc-trust/crypto';
import { FormatError, isArray, isObject, type JsonObject, parseJson, quote } from '@svc-trust/encoding';
import {
  isEncrypted,
  MAX_PRESENTATIONS,
  PROFILES,
  type Verification,
  type VerificationRequest,
} from '@svc-trust/verifications';
import * as z from 'zod';

const field = z.string().optional();

/** Which fields may come together depends on the verification, so `readSubmission` checks that. */
export const submissionForm = z
  .object({
    vp_token: field.describe('For DCQL, a JSON object of query id to presentations.'),
    presentation_submission: field.describe('The descriptor map of Presentation Exchange.'),
    error: field.meta({ examples: ['access_denied'] }),
    error_description: field,
    response: field.describe('For direct_post.jwt, a JWE of the other fields.'),
    state: field,
  })
  .meta({ id: 'Submission' });

const FIELDS = submissionForm.keyof().options;
type Fields = Partial<Record<(typeof FIELDS)[number], unknown>>;

export interface DcqlSubmission {
  kind: 'dcql';
  query: DcqlQuery;
  vpToken: JsonObject;
  presentations: Map<string, unknown[]>;
}

export interface ExchangeSubmission {
  kind: 'presentation-exchange';
  definition: PresentationDefinition;
  vpToken: unknown;
  presentations: unknown[];
  presentationSubmission: unknown;
}

export type Submission =
  { kind: 'rejection'; error: string; description: string | undefined } | DcqlSubmission | ExchangeSubmission;

/** Works out what a wallet sent. A FormatError here is a bad field combination, which decides nothing. */
export function readSubmission(
  form: URLSearchParams,
  version: string | undefined,
  verification: Verification,
  decryption: DecryptionOptions,
): Submission {
  if (version && version !== '1' && version !== '2')
    throw new FormatError(`the API version ${quote(version)} is neither 1 nor 2`);
  const repeated = FIELDS.find((name) => form.getAll(name).length > 1);
  if (repeated) throw new FormatError(`${repeated}: is given more than once`);
  const outer = fieldsOf((name) => form.get(name));
  const fields = openResponse(outer, verification, decryption);
  checkState([outer.state, fields.state], verification.request, fields.error !== undefined);
  return readFields(fields, fields !== outer, verification.request, version);
}

/** As `readSubmission`, for what a browser passed on. There is no state, because the page itself got the answer. */
export function readBrowserData(
  data: JsonObject,
  verification: Verification,
  decryption: DecryptionOptions,
): Submission {
  const outer = fieldsOf((name) => data[name]);
  const fields = openResponse(outer, verification, decryption);
  // A browser is shown no presentation definition.
  return readFields(fields, fields !== outer, { ...verification.request, presentationDefinition: undefined });
}

function readFields(
  fields: Fields,
  wasEncrypted: boolean,
  request: VerificationRequest,
  version?: string,
): Submission {
  if (fields.error !== undefined) return readRejection(fields);
  if (fields.error_description !== undefined)
    throw new FormatError('error: is required with error_description');
  if (fields.vp_token === undefined)
    throw new FormatError('send vp_token, error or response; none of them is there');
  if (isEncrypted(request) && !wasEncrypted) {
    throw new FormatError(
      'vp_token: the response_mode is direct_post.jwt, so it must be sent encrypted, in response',
    );
  }
  const vpToken = decodeVpToken(fields.vp_token, request);
  const sentVersion = isObject(vpToken) ? '2' : '1';
  if (version && version !== sentVersion) {
    throw new FormatError(
      `the API version header says ${version}, but vp_token has the form of version ${sentVersion}`,
    );
  }
  return isObject(vpToken) ? readDcql(vpToken, fields, request) : readExchange(vpToken, fields, request);
}

/** Wallets send what they do not have as empty or null. */
function fieldsOf(valueOf: (name: string) => unknown): Fields {
  return Object.fromEntries(
    FIELDS.map((name) => [name, valueOf(name)] as const).filter(([, value]) => (value ?? '') !== ''),
  );
}

/** The fields in `response`, or else the given ones themselves. */
function openResponse(
  outer: Fields,
  { request, decryptionKey }: Verification,
  decryption: DecryptionOptions,
): Fields {
  const { response, state, ...others } = outer;
  if (response === undefined) return outer;
  if (typeof response !== 'string') throw new FormatError('response: must be a JWE');
  const [other] = Object.keys(others);
  if (other) throw new FormatError(`response: must be the only submission field, but ${other} is there too`);
  if (!decryptionKey || !isEncrypted(request))
    throw new FormatError('response: the response_mode is direct_post, so there is no key to decrypt it');
  const content = decryptJson(response.trim(), decryptionKey, decryption);
  const [{ enc }, { encryptions }] = [readJweHeader(response.trim()), PROFILES[request.profile]];
  if (encryptions?.every((allowed) => allowed !== enc))
    throw new FormatError(
      `response: its enc is ${quote(enc)}, and the request lists ${encryptions.join(' and ')}`,
    );
  const fields = fieldsOf((name) => content[name]);
  if (fields.response !== undefined) throw new FormatError('response: a JWE must not hold another response');
  return fields;
}

function checkState(
  candidates: unknown[],
  { state, dcqlQuery, profile }: VerificationRequest,
  isDeclining: boolean,
): void {
  const sent = candidates.filter((candidate) => candidate !== undefined);
  if (!sent.every((candidate) => typeof candidate === 'string' && matchesHash(candidate, sha256(state)))) {
    throw new FormatError("state: it is not this request's state");
  }
  // Without key binding there is no nonce, and state alone ties the answer to the request.
  if (
    sent.length === 0 &&
    !(isDeclining && PROFILES[profile].declinesWithoutState) &&
    dcqlQuery?.credentials.some((query) => query.require_cryptographic_holder_binding === false)
  ) {
    throw new FormatError('state: is required, because a credential query waives holder binding');
  }
}

function readRejection({
  error,
  error_description: description,
  vp_token: vpToken,
  presentation_submission: map,
}: Fields): Submission {
  if (vpToken !== undefined || map !== undefined)
    throw new FormatError('error: cannot be sent together with a presentation');
  if (typeof error !== 'string') throw new FormatError('error: must be a string');
  return { kind: 'rejection', error, description: typeof description === 'string' ? description : undefined };
}

function decodeVpToken(sent: unknown, { dcqlQuery }: VerificationRequest): unknown {
  const text = typeof sent === 'string' ? sent.trim() : undefined;
  if (text && /^%(7B|5B|22)/i.test(text))
    throw new FormatError('vp_token: it is percent-encoded twice; the form takes it encoded once');
  const value = text === undefined ? sent : /^[[{"]/.test(text) ? parseJson(text, 'vp_token') : text;
  // Some wallets wrap the value once more.
  const isWrapped = isObject(value) && Object.keys(value).join() === 'vp_token';
  return isWrapped && !dcqlQuery?.credentials.some(({ id }) => id === 'vp_token') ? value.vp_token : value;
}

const listOf = (value: unknown): unknown[] => (isArray(value) ? value : [value]);

function checkCount(count: number): void {
  if (count > MAX_PRESENTATIONS)
    throw new FormatError(`vp_token: exceeds the limit of ${MAX_PRESENTATIONS} presentations`);
}

export function readDcql(
  vpToken: JsonObject,
  fields: Fields,
  { dcqlQuery: query }: VerificationRequest,
): DcqlSubmission {
  if (!query)
    throw new FormatError(
      'vp_token: it answers a DCQL query (version 2), but a presentation definition was asked',
    );
  if (fields.presentation_submission !== undefined) {
    throw new FormatError('presentation_submission: belongs to version 1, but vp_token answers a DCQL query');
  }
  const presentations = new Map(Object.entries(vpToken).map(([id, value]) => [id, listOf(value)]));
  checkCount([...presentations.values()].reduce((count, { length }) => count + length, 0));
  return { kind: 'dcql', query, vpToken, presentations };
}

function readExchange(
  vpToken: unknown,
  fields: Fields,
  { presentationDefinition: definition }: VerificationRequest,
): ExchangeSubmission {
  if (!definition) {
    throw new FormatError(
      'vp_token: a DCQL query was asked, so it must be a JSON object of query id to an array of presentations',
    );
  }
  const { presentation_submission: presentationSubmission } = fields;
  if (presentationSubmission === undefined)
    throw new FormatError('presentation_submission: is required with this vp_token');
  const presentations = listOf(vpToken);
  checkCount(presentations.length);
  return { kind: 'presentation-exchange', definition, vpToken, presentations, presentationSubmission };
}
