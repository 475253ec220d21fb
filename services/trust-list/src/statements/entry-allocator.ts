import { type ListEntries, MAX_LIST_BITS, type StatusLists } from '@svc-trust/status-lists';

/** The service keeps its own status lists: it makes one whenever none has room. */
export function entryAllocator(statusLists: StatusLists, did: string): () => Promise<ListEntries> {
  let creating: Promise<unknown> | undefined;
  return async () => {
    for (;;) {
      const entries = await statusLists.allocate({ did }, 1);
      if (entries) return entries;
      await (creating ??= statusLists
        .create({ bits: 1, size: MAX_LIST_BITS, purpose: 'revocation', signing: { did } })
        .finally(() => (creating = undefined)));
    }
  };
}
