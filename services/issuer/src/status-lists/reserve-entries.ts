import { quote } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';
import type { List, ListEntries, StatusLists } from '@svc-trust/status-lists';

/** Takes an entry for each of an offer's types, from the first of its lists that has room for them all. */
export async function reserveEntries(
  statusLists: StatusLists,
  urls: readonly string[],
  did: string,
  count: number,
): Promise<ListEntries | undefined> {
  if (urls.length === 0) return undefined;
  // A mistyped spare list should show today, and not on the day that the first one fills.
  if (urls.length > 1) await checkLists(statusLists, urls, did);
  for (const url of urls) {
    const entries = await statusLists.allocate({ url, did, room: count }, count);
    // Offers that share one write can still find fewer; those few entries stay unused.
    if (entries?.indexes.length === count) return entries;
  }
  const lists = await checkLists(statusLists, urls, did);
  const closed = lists.some((list) => list.closed) ? 'closed or ' : '';
  throw invalidRequest(
    `status_lists: every list is ${closed}full${count > 1 ? `, or has fewer than the ${count} entries for these types` : ''} (${quote(urls)}); create one at /management/api/status-list`,
  );
}

async function checkLists({ lists }: StatusLists, urls: readonly string[], did: string): Promise<List[]> {
  const found = await lists.find({ url: { $in: urls } }).toArray();
  for (const [index, url] of urls.entries()) {
    const list = found.find((candidate) => candidate.url === url);
    const field = `status_lists[${index}]: ${quote(url)}`;
    if (!list)
      throw invalidRequest(
        `${field} is unknown; give the statusRegistryUrl of a list that this issuer created`,
      );
    if (list.did !== did)
      throw invalidRequest(`${field} is signed by ${list.did}, and not by the credential's DID ${did}`);
  }
  return found;
}
