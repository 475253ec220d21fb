import type { JsonObject } from '@svc-trust/crypto';
import type { Config } from '../config';
import type { CredentialConfiguration, MetadataFile } from './metadata-file';

export interface Metadata {
  /** The published document, without its encryption keys, which change. */
  document: JsonObject;
  configurations: ReadonlyMap<string, CredentialConfiguration>;
  batchSize: number;
}

export const endpointUrl = ({ EXTERNAL_URL }: Config, name: string): string =>
  `${EXTERNAL_URL}/oid4vci/api/${name}`;

/** The identifier and the endpoints are always the service's own, whatever the file says. */
export function resolveMetadata(settings: Config): Metadata {
  const { METADATA_CONFIG_FILE, EXTERNAL_URL, APPLICATION_NAME } = settings;
  const text = JSON.stringify(METADATA_CONFIG_FILE).replaceAll('${external-url}', () => EXTERNAL_URL);
  const file = JSON.parse(text) as MetadataFile;
  return {
    document: {
      ...(APPLICATION_NAME && { display: [{ name: APPLICATION_NAME }] }),
      ...file,
      credential_issuer: EXTERNAL_URL,
      credential_endpoint: endpointUrl(settings, 'credential'),
      nonce_endpoint: endpointUrl(settings, 'nonce'),
      deferred_credential_endpoint: endpointUrl(settings, 'deferred_credential'),
      notification_endpoint: endpointUrl(settings, 'notification'),
    },
    configurations: new Map(Object.entries(file.credential_configurations_supported)),
    batchSize: file.batch_credential_issuance?.batch_size ?? 1,
  };
}
