import { quote } from '@svc-trust/encoding';
import { invalidRequest } from '@svc-trust/http';
import { type List, type ListEntries, X509 } from '@svc-trust/status-lists';
import type { Warnings } from '@svc-trust/validation';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import type { OfferedTypes } from '../offers/claims';
import type { Offer } from '../offers/store';
import { allocateAutomatically, automaticBitsFor, certificateHashFor } from './new-lists';

type Choice = Pick<Offer, 'signing' | 'statusListUrls'>;

/** A list must have the signer of its credentials. */
export const listSignerFor = (type: CredentialType, { signing }: Choice): string =>
  type.signer === 'x509' ? X509 : signing.did;

const nameOf = (did: string): string => (did === X509 ? 'the certificate' : did);

/**
 * Takes an entry for each of an offer's types that can share a list with the first, from one list that has room for them
 * all. The other types take theirs when they are collected.
 */
export async function reserveEntries(
  issuer: Issuer,
  types: OfferedTypes['types'],
  choice: Choice,
  warnings: Warnings,
): Promise<Pick<Offer, 'statusEntries' | 'reservedFor' | 'reservedUnder'>> {
  const { statusListUrls: urls } = choice;
  const revocable = [...types].filter(([, type]) => urls ?? type.isRevocable);
  const [, first] = revocable[0] ?? [];
  if (!first) return {};
  const kindOf = (type: CredentialType): string =>
    `${listSignerFor(type, choice)} ${urls ? '' : automaticBitsFor(type)}`;
  const reservedFor = revocable.filter(([, type]) => kindOf(type) === kindOf(first)).map(([id]) => id);
  const [did, count] = [listSignerFor(first, choice), reservedFor.length];
  let statusEntries: ListEntries;
  if (urls) statusEntries = await reserveInNamedLists(issuer, types, choice, did, count, warnings);
  else {
    // Offers that share one write can find fewer; those few entries stay unused.
    do
      statusEntries = await allocateAutomatically(
        issuer,
        { did, bits: automaticBitsFor(first), minFree: count },
        count,
      );
    while (statusEntries.indexes.length < count);
  }
  return {
    statusEntries,
    reservedFor: count < types.size ? reservedFor : undefined,
    reservedUnder: certificateHashFor(issuer, did),
  };
}

async function reserveInNamedLists(
  issuer: Issuer,
  types: OfferedTypes['types'],
  choice: Choice,
  did: string,
  count: number,
  warnings: Warnings,
): Promise<ListEntries> {
  const { statusListUrls: urls = [] } = choice;
  const check = (): Promise<List[]> => checkLists(issuer, [...types.values()], choice, warnings);
  // A mistyped spare list should show today, and not on the day that the first one fills.
  if (urls.length > 1 || [...types.values()].some(({ signer }) => signer === 'x509')) await check();
  for (const url of urls) {
    const entries = await issuer.statusLists.allocate({ url, did, minFree: count }, count);
    if (entries?.indexes.length === count) return entries;
  }
  const closed = (await check()).some((list) => list.closed) ? 'closed or ' : '';
  throw invalidRequest(
    `status_lists: every list is ${closed}full${count > 1 ? `, or has fewer than the ${count} entries for these types` : ''} (${quote(urls)}); create one at /management/api/status-list`,
  );
}

/** Each list must suit one of the types, and each type must have a list. */
export async function checkLists(
  { statusLists: { lists }, identity }: Issuer,
  types: readonly CredentialType[],
  choice: Choice,
  warnings: Warnings,
): Promise<List[]> {
  const { statusListUrls: urls = [] } = choice;
  const signers = [...new Set(types.map((type) => listSignerFor(type, choice)))];
  const found = await lists.find({ url: { $in: urls } }).toArray();
  for (const [index, url] of urls.entries()) {
    const list = found.find((candidate) => candidate.url === url);
    const field = `status_lists[${index}]: ${quote(url)}`;
    if (!list)
      throw invalidRequest(
        `${field} is unknown; give the statusRegistryUrl of a list that this issuer created`,
      );
    if (!signers.includes(list.did)) {
      const wanted = signers.includes(X509)
        ? 'the certificate; create a list with "signer": "x509"'
        : `the credential's DID ${signers.join()}`;
      throw invalidRequest(`${field} is signed by ${nameOf(list.did)}, and not by ${wanted}`);
    }
    if (list.did !== X509) continue;
    if (list.certificateHash !== identity.signers.certificate?.chain[0].hash)
      warnings
        .at('status_lists', index)
        .add(
          'it was made under an earlier certificate, so some verifiers will not take it for this credential; create a new one',
        );
    if (list.bits > 1 && types.some(({ layout }) => layout))
      warnings
        .at('status_lists', index)
        .add(`it has ${list.bits} bits, and ISO 18013-5 allows an mdoc's list only 1`);
  }
  const lacking = signers.find((did) => !found.some((list) => list.did === did));
  if (lacking !== undefined)
    throw invalidRequest(`status_lists: none is signed by ${nameOf(lacking)}, which signs one of the types`);
  return found;
}
