import { type Fetch, textOf } from '@svc-trust/did';
import { FormatError, isObject, isStringArray, parseJsonObject, unquote } from '@svc-trust/encoding';
import { currentListPath, IDENTITY, isListType, type V2Type } from './statement-types';

const MAX_ANSWER_BYTES = 2 * 1024 * 1024;
const PAGE_SIZE = 100;
const MAX_PAGES = 20;

/** What a registry holds of a type about a subject, or its current list. None of it is checked yet. */
export async function fetchStatements(
  fetch: Fetch,
  registryUrl: string,
  type: V2Type,
  subject = '',
): Promise<string[]> {
  const sub = encodeURIComponent(subject);
  if (isListType(type)) return fetchOne(fetch, registryUrl + currentListPath(type), false);
  if (type === IDENTITY) return fetchOne(fetch, `${registryUrl}/api/v2/${type}/${sub}`, true);
  const tokens: string[] = [];
  for (let number = 0, bytes = 0; number < MAX_PAGES && bytes < MAX_ANSWER_BYTES; number++) {
    const url = `${registryUrl}/api/v2/${type}/?sub=${sub}&filterActive=true&page=${number}&size=${PAGE_SIZE}`;
    const answer = await fetch(url, { headers: { accept: 'application/json' }, maxBytes: MAX_ANSWER_BYTES });
    const { content, page } = parseJsonObject(textOf(answer, url), `the answer of ${url}`);
    if (!isStringArray(content)) throw new FormatError(`the answer of ${url} is not a page of statements`);
    tokens.push(...content);
    bytes += answer.body.length;
    if (content.length === 0 || !isObject(page) || !(number + 1 < Number(page.totalPages))) return tokens;
  }
  throw new FormatError(`${registryUrl} has more of the type ${type} about ${subject} than can be read`);
}

async function fetchOne(fetch: Fetch, url: string, mayBeAbsent: boolean): Promise<string[]> {
  // The protocol names no media type, and a registry may answer with a JSON string.
  const answer = await fetch(url, { headers: { accept: '*/*' }, maxBytes: MAX_ANSWER_BYTES });
  return mayBeAbsent && answer.status === 404 ? [] : [unquote(textOf(answer, url))];
}
