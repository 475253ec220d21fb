import { CONTENT_ENCRYPTIONS, type JweRecipient, KEY_AGREEMENT } from '@svc-trust/crypto';
import { type JsonObject, quote } from '@svc-trust/encoding';
import { Warnings } from '@svc-trust/validation';
import type { Config } from '../config';
import { profileOf } from '../profiles';
import { type CredentialType, readCredentialType } from './credential-type';
import type { EncryptionInFile } from './metadata-file';
import { noteUnused, reviewDisplay } from './review-members';
import { reviewOwnLinks } from './type-metadata';

const MAX_BATCH_SIZE = 100;

export interface EncryptionRules {
  encryption_required: boolean;
  enc_values_supported: JweRecipient['enc'][];
  zip_values_supported: string[] | undefined;
}

export interface Metadata {
  /** The published document, without its encryption key, which changes. */
  document: JsonObject;
  types: ReadonlyMap<string, CredentialType>;
  /** A type's name is appended to it. */
  typeMetadataUrl: string;
  batchSize: number;
  requestEncryption: EncryptionRules;
  responseEncryption: EncryptionRules;
  /** One for each thing in the file that the issuer does not do as it is written. */
  warnings: string[];
}

export const endpointUrl = (issuerUrl: string, name: string): string => `${issuerUrl}/oid4vci/api/${name}`;

export function resolveMetadata(settings: Config): Metadata {
  const { METADATA_CONFIG_FILE: file, EXTERNAL_URL, APPLICATION_NAME } = settings;
  const {
    display = APPLICATION_NAME === undefined ? undefined : [{ name: APPLICATION_NAME }],
    authorization_servers: servers,
    batch_credential_issuance: batch,
    credential_request_encryption: requestRules,
    credential_response_encryption: responseRules,
    credential_configurations_supported: _configurations,
    ...others
  } = file;
  const warnings = new Warnings();
  const endpoints = ownEndpoints(EXTERNAL_URL, others, warnings);
  reviewDisplay(display, warnings.at('display'));
  const isOwnServer = servers?.every((url) => url.replace(/\/$/, '') === EXTERNAL_URL) ?? true;
  if (!isOwnServer)
    warnings
      .at('authorization_servers')
      .add('it is not published: only the issuer itself takes the codes of its offers');
  const { batch_size: wantedSize = 1, ...otherBatchRules } = batch ?? {};
  const batchSize = Math.min(wantedSize, MAX_BATCH_SIZE);
  if (batchSize < wantedSize)
    warnings
      .at('batch_credential_issuance', 'batch_size')
      .add(`it is lowered to the limit of ${MAX_BATCH_SIZE}`);
  noteUnused(otherBatchRules, warnings.at('batch_credential_issuance'));
  const requestEncryption = encryptionRules(
    settings,
    requestRules,
    warnings.at('credential_request_encryption'),
  );
  const responseEncryption = encryptionRules(
    settings,
    responseRules,
    warnings.at('credential_response_encryption'),
  );
  const typeMetadataUrl = `${EXTERNAL_URL}/oid4vci/vct/`;
  const types = readTypes(settings, typeMetadataUrl, warnings.at('credential_configurations_supported'));
  return {
    document: {
      ...others,
      ...endpoints,
      display,
      batch_credential_issuance: batch && { ...batch, batch_size: batchSize },
      credential_response_encryption: { alg_values_supported: [KEY_AGREEMENT], ...responseEncryption },
      credential_configurations_supported: Object.fromEntries(
        [...types].map(([id, type]) => [id, type.published]),
      ),
    },
    types,
    typeMetadataUrl,
    batchSize,
    requestEncryption,
    responseEncryption,
    warnings: warnings.all,
  };
}

/** The identifier and the endpoints are always the service's own, whatever the file says. */
function ownEndpoints(url: string, members: JsonObject, warnings: Warnings): Record<string, string> {
  const own: Record<string, string> = {
    credential_issuer: url,
    credential_endpoint: endpointUrl(url, 'credential'),
    nonce_endpoint: endpointUrl(url, 'nonce'),
    deferred_credential_endpoint: endpointUrl(url, 'deferred_credential'),
    notification_endpoint: endpointUrl(url, 'notification'),
  };
  for (const [name, value] of Object.entries(members)) {
    const url = Object.hasOwn(own, name) ? own[name] : undefined;
    if (url === undefined) {
      // Wallets of the drafts look for this version, and it asks nothing of the issuer.
      if (name !== 'version') noteUnused({ [name]: value }, warnings);
    } else if (value !== url && value !== `${url}/`) {
      warnings.at(name).add(`${quote(value)} is replaced by ${url}, which follows from EXTERNAL_URL`);
    }
  }
  return own;
}

function encryptionRules(
  { ENCRYPTION_REQUIRED }: Config,
  given: EncryptionInFile,
  warnings: Warnings,
): EncryptionRules {
  const {
    encryption_required: isRequired,
    alg_values_supported: agreements,
    enc_values_supported: encryptions,
    zip_values_supported: compressions,
    ...others
  } = given ?? {};
  if (ENCRYPTION_REQUIRED && isRequired === false)
    warnings.at('encryption_required').add('it is published as true, because ENCRYPTION_REQUIRED is on');
  for (const name of Object.keys(others))
    warnings
      .at(name)
      .add(name === 'jwks' ? "it is replaced by the issuer's own key of the day" : 'it is not published');
  warnings.at('alg_values_supported').keepSupported(agreements, [KEY_AGREEMENT]);
  return {
    encryption_required: ENCRYPTION_REQUIRED || isRequired === true,
    enc_values_supported: warnings.at('enc_values_supported').keepSupported(encryptions, CONTENT_ENCRYPTIONS),
    zip_values_supported:
      compressions?.length === 0
        ? undefined
        : warnings.at('zip_values_supported').keepSupported(compressions, ['DEF']),
  };
}

function readTypes(settings: Config, typeMetadataUrl: string, warnings: Warnings): Metadata['types'] {
  const { METADATA_CONFIG_FILE: file, ISSUER_ID, OIDC_ISSUER_URL } = settings;
  const context = {
    profile: profileOf(settings),
    hasDid: Boolean(ISSUER_ID),
    hasSignIn: Boolean(OIDC_ISSUER_URL),
  };
  const configurations = Object.entries(file.credential_configurations_supported);
  const types = new Map(
    configurations.map(([id, given]) => [id, readCredentialType(id, given, context, warnings.at(id))]),
  );
  for (const [id, { name, links }] of types)
    reviewOwnLinks({ types, typeMetadataUrl }, name, links, warnings.at(id));
  for (const [
    id,
    { proof_types_supported: proofs, credential_signing_alg_values_supported: algorithms },
  ] of configurations) {
    // Our short form leaves all of these out. In complete metadata, no proof type means a credential with no holder key.
    const isComplete = Boolean(proofs ?? algorithms) || 'credential_issuer' in file || 'version' in file;
    if (isComplete && !proofs?.jwt && !proofs?.attestation)
      warnings
        .at(id, 'proof_types_supported')
        .add("it names no jwt proof, but every credential is bound to the wallet's key all the same");
  }
  return types;
}
