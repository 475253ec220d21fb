// What a business system finds its credentials by. It may be personal, so it is encrypted, and found by keyed hashes.
import type { Encrypted, StorageCipher } from '@svc-trust/crypto';
import type { EncryptedField } from '@svc-trust/stores';
import * as z from 'zod';

export interface Labels {
  reference?: string;
  tags?: string[];
}

export interface StoredLabels {
  labels?: Encrypted<Labels>;
  referenceHash?: string;
  tagHashes?: string[];
}

export const label = z.string().min(1).max(200);

export const labelFields = {
  reference: label
    .optional()
    .describe('Your own name for it, such as a student number. It need not be unique.'),
  tags: z.array(label).max(20).optional().describe('The groups that it belongs to, such as a cohort.'),
};

const placeOf = (id: string): string => `offer ${id} labels`;

/** One for each key. The same name comes in different bytes from different systems, and must be found all the same. */
export const labelHashes = (cipher: StorageCipher, kind: 'reference' | 'tag', text: string): string[] =>
  cipher.blindIndexes(text.normalize(), `offer ${kind}`);

function hashesOf({ reference, tags = [] }: Labels, cipher: StorageCipher): Omit<StoredLabels, 'labels'> {
  const tagHashes = tags.flatMap((tag) => labelHashes(cipher, 'tag', tag).slice(0, 1));
  return {
    referenceHash: reference && labelHashes(cipher, 'reference', reference)[0],
    tagHashes: tagHashes.length > 0 ? tagHashes : undefined,
  };
}

export function storedLabels(cipher: StorageCipher, id: string, { reference, tags }: Labels): StoredLabels {
  if (reference === undefined && !tags?.length) return {};
  const labels = { reference, tags: tags && [...new Set(tags)] };
  return { labels: cipher.encrypt<Labels>(labels, placeOf(id)), ...hashesOf(labels, cipher) };
}

export const labelsOf = (cipher: StorageCipher, { _id, labels }: StoredLabels & { _id: string }): Labels =>
  labels ? cipher.decrypt(labels, placeOf(_id)) : {};

export const ENCRYPTED_LABELS: EncryptedField = {
  collection: 'issuer_offers',
  path: 'labels',
  placeOf,
  hashesOf: (labels, cipher) => hashesOf(labels as Labels, cipher),
};
