import { type JsonObject, showBytes } from '@svc-trust/encoding';
import { invalidRequest, tooLarge } from '@svc-trust/http';
import { Warnings } from '@svc-trust/validation';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import { reviewOwnLinks } from '../metadata/type-metadata';
import { type CredentialTypes, MAX_BYTES_OF_ALL, MAX_TYPES } from './credential-types';
import { hasOpenOffers } from './offered-types';

const MAX_BYTES = 256 * 1024;

/** The version is written first, so that a type never points to nothing. */
export async function storeType(
  issuer: Issuer,
  id: string,
  configuration: JsonObject,
): Promise<{ isNew: boolean; warnings: string[] | undefined }> {
  const { types } = issuer;
  const text = JSON.stringify(configuration);
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_BYTES) throw tooLarge('the configuration', MAX_BYTES);
  const { type, documents, warnings: found } = types.read(id, configuration);
  await types.refresh();
  checkTypeLimits(types, id, bytes);
  const [now, before] = [new Date(), types.metadata.listed.get(id)];
  await types.store.versions.updateOne(
    { _id: type.version },
    {
      $setOnInsert: { formatVersion: 1, typeId: id, configuration: text },
      $set: { documentKeys: documents.keys, currentSince: now },
    },
    { upsert: true },
  );
  const replaced = await types.store.types.findOneAndUpdate(
    { _id: id },
    {
      $setOnInsert: { formatVersion: 1, createdAt: now },
      $set: { version: type.version, bytes },
      $unset: { deletedAt: true },
    },
    { upsert: true },
  );
  await types.refresh();
  const warnings = new Warnings([...found]);
  // Another type may have the same vct, and then its document is the one that is served.
  reviewOwnLinks(types.metadata.documents, type.name, type.links, warnings);
  if (before) await reviewChange(issuer, id, [before, type], warnings);
  return {
    isNew: !replaced || replaced.deletedAt !== undefined,
    warnings: new Warnings([...new Set(warnings.all)]).forAnswer(),
  };
}

/** Every replica holds all types, and every wallet reads them. */
function checkTypeLimits({ byApi }: CredentialTypes, id: string, bytes: number): void {
  const others = byApi.filter(({ _id, deletedAt }) => _id !== id && !deletedAt);
  if (others.length >= MAX_TYPES || others.reduce((sum, type) => sum + type.bytes, bytes) > MAX_BYTES_OF_ALL)
    throw invalidRequest(
      `the types would exceed the limit of ${MAX_TYPES}, or of ${showBytes(MAX_BYTES_OF_ALL)} together; delete one`,
    );
}

async function reviewChange(
  issuer: Issuer,
  id: string,
  [before, after]: [CredentialType, CredentialType],
  warnings: Warnings,
): Promise<void> {
  const [earlierHash, hash] = [before.links['vct#integrity'], after.links['vct#integrity']];
  if (before.name === after.name && earlierHash && earlierHash !== hash)
    warnings
      .at('vct')
      .add('the document at this URL has changed, and earlier credentials hold its old hash; use a new vct');
  if ((before.name !== after.name || before.format !== after.format) && (await hasOpenOffers(issuer, id)))
    warnings
      .at(before.format === after.format ? (after.layout ? 'doctype' : 'vct') : 'format')
      .add('open offers keep the old one, and a wallet that compares it with the metadata may refuse them');
}
