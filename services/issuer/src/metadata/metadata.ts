import { type JweRecipient, KEY_AGREEMENT } from '@svc-trust/crypto';
import { type JsonObject, quote } from '@svc-trust/encoding';
import { Warnings } from '@svc-trust/validation';
import type { Config } from '../config';
import { type Profile, profileOf } from '../profiles';
import type { CredentialType } from './credential-type';
import { Documents } from './documents';
import { reviewLogos } from './fit-to-profile';
import type { EncryptionInFile, MetadataFile } from './metadata-file';
import { reviewMounted } from './mounted-documents';
import { readTypes } from './read-types';
import { noteUnused, reviewDisplay } from './review-members';

const MAX_BATCH_SIZE = 100;

export interface EncryptionRules {
  encryption_required: boolean;
  enc_values_supported: JweRecipient['enc'][];
  zip_values_supported: string[] | undefined;
}

export interface Metadata {
  /** The published document, without its encryption key, which changes. */
  document: JsonObject;
  /** Those that can be offered. */
  types: ReadonlyMap<string, CredentialType>;
  /** Those that wallets are shown. A deleted type stays here for as long as it has an open offer. */
  listed: ReadonlyMap<string, CredentialType>;
  /** The ids of the file's types that the profile cannot issue. */
  leftOut: string[];
  documents: Documents;
  batchSize: number;
  requestEncryption: EncryptionRules;
  responseEncryption: EncryptionRules;
  /** One for each thing in the file that the issuer does not do as it is written. */
  warnings: string[];
}

export const endpointUrl = (issuerUrl: string, name: string): string => `${issuerUrl}/oid4vci/api/${name}`;

export const publishedEntries = (types: Metadata['listed']): JsonObject =>
  Object.fromEntries([...types].map(([id, type]) => [id, type.published]));

/** What the file says. CredentialTypes adds the types that are made by the API. */
export function resolveMetadata(settings: Config): Metadata {
  const { METADATA_CONFIG_FILE: file, EXTERNAL_URL, APPLICATION_NAME } = settings;
  const {
    display = APPLICATION_NAME === undefined ? undefined : [{ name: APPLICATION_NAME }],
    authorization_servers: servers,
    batch_credential_issuance: batch,
    credential_request_encryption: requestRules,
    credential_response_encryption: responseRules,
    credential_configurations_supported: configurations,
    mounted,
    ...others
  } = file;
  const warnings = new Warnings();
  const profile = profileOf(settings);
  const own = ownMembers(EXTERNAL_URL, profile, others, warnings);
  reviewDisplay(display, warnings.at('display'));
  if (profile.needsSwissMetadata) reviewLogos(display, warnings.at('display'));
  const isOwnServer = servers?.every((url) => url.replace(/\/$/, '') === EXTERNAL_URL) ?? true;
  if (!isOwnServer)
    warnings
      .at('authorization_servers')
      .add('it is not published: only the issuer itself takes the codes of its offers');
  const batchSize = batch ? batchSizeOf(batch, profile, warnings.at('batch_credential_issuance')) : 1;
  const requestEncryption = encryptionRules(
    profile,
    requestRules,
    warnings.at('credential_request_encryption'),
  );
  const responseEncryption = encryptionRules(
    profile,
    responseRules,
    warnings.at('credential_response_encryption'),
  );
  const documents = new Documents(EXTERNAL_URL);
  for (const document of mounted) documents.add(document);
  const aboutTypes = warnings.at('credential_configurations_supported');
  const given = Object.entries(configurations).map(([id, configuration]) => ({
    id,
    configuration,
    warnings: aboutTypes.at(id),
  }));
  if (given.length === 0)
    aboutTypes.add('it is empty, so only types that are made by the API can be offered');
  const types = readTypes(settings, given, documents, 'credential_issuer' in file || 'version' in file);
  reviewMounted(mounted, documents, profile, warnings.all);
  return {
    document: {
      ...others,
      ...own,
      display,
      batch_credential_issuance: batch && { ...batch, batch_size: batchSize },
      credential_response_encryption: { alg_values_supported: [KEY_AGREEMENT], ...responseEncryption },
      credential_configurations_supported: publishedEntries(types),
    },
    types,
    listed: types,
    leftOut: Object.keys(configurations).filter((id) => !types.has(id)),
    documents,
    batchSize,
    requestEncryption,
    responseEncryption,
    warnings: warnings.all,
  };
}

function batchSizeOf(
  { batch_size: wanted, ...others }: NonNullable<MetadataFile['batch_credential_issuance']>,
  { minBatchSize, name }: Profile,
  warnings: Warnings,
): number {
  if (wanted > MAX_BATCH_SIZE)
    warnings.at('batch_size').add(`it is lowered to the limit of ${MAX_BATCH_SIZE}`);
  if (wanted < minBatchSize)
    warnings.at('batch_size').add(`it is raised to ${minBatchSize}, the least under ISSUER_PROFILE=${name}`);
  noteUnused(others, warnings);
  return Math.max(minBatchSize, Math.min(wanted, MAX_BATCH_SIZE));
}

/** The identifier, the endpoints and the profile are always the service's own, whatever the file says. */
function ownMembers(url: string, profile: Profile, members: JsonObject, warnings: Warnings): JsonObject {
  const own: Record<string, string | undefined> = {
    credential_issuer: url,
    credential_endpoint: endpointUrl(url, 'credential'),
    nonce_endpoint: endpointUrl(url, 'nonce'),
    deferred_credential_endpoint: endpointUrl(url, 'deferred_credential'),
    notification_endpoint: profile.takesNotifications ? endpointUrl(url, 'notification') : undefined,
    ...(profile.versions && { profile_version: profile.versions.metadata }),
  };
  for (const [name, value] of Object.entries(members)) {
    const ours = own[name];
    if (!Object.hasOwn(own, name)) {
      // Wallets of the drafts look for this version, and it asks nothing of the issuer.
      if (name !== 'version') noteUnused({ [name]: value }, warnings);
    } else if (ours === undefined) {
      warnings.at(name).add(`it is left out under ISSUER_PROFILE=${profile.name}`);
    } else if (value !== ours && value !== `${ours}/`) {
      const setting = name === 'profile_version' ? 'ISSUER_PROFILE' : 'EXTERNAL_URL';
      warnings.at(name).add(`${quote(value)} is replaced by ${ours}, which follows from ${setting}`);
    }
  }
  return own;
}

function encryptionRules(profile: Profile, given: EncryptionInFile, warnings: Warnings): EncryptionRules {
  const {
    encryption_required: isRequired,
    alg_values_supported: agreements,
    enc_values_supported: encryptions,
    zip_values_supported: compressions,
    ...others
  } = given ?? {};
  if (profile.needsEncryption && isRequired === false)
    warnings
      .at('encryption_required')
      .add('it is published as true, because ENCRYPTION_REQUIRED is on, or the profile demands it');
  for (const name of Object.keys(others))
    warnings
      .at(name)
      .add(name === 'jwks' ? "it is replaced by the issuer's own key of the day" : 'it is not published');
  warnings.at('alg_values_supported').keepSupported(agreements, [KEY_AGREEMENT]);
  return {
    encryption_required: profile.needsEncryption || isRequired === true,
    enc_values_supported: warnings.at('enc_values_supported').keepSupported(encryptions, profile.encryptions),
    zip_values_supported:
      compressions?.length === 0
        ? undefined
        : warnings.at('zip_values_supported').keepSupported(compressions, ['DEF']),
  };
}
