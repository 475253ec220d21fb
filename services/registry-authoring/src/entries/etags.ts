/** Whether an If-Match or If-None-Match header lists the tag. Proxies that compress mark our tags as weak. */
export function listsEtag(header: string, etag: string): boolean {
  const bare = (tag: string): string => tag.trim().replace(/^W\//, '').replaceAll('"', '');
  return header.split(',').some((tag) => bare(tag) === bare(etag));
}
