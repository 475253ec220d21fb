import { hash } from 'node:crypto';
import { FormatError, isObject, type JsonObject } from '@svc-trust/encoding';
import { validate, Warnings } from '@svc-trust/validation';
import type { Config } from '../config';
import type { CredentialType } from '../metadata/credential-type';
import { Documents } from '../metadata/documents';
import { type ConfigurationInFile, configuration as configurationSchema } from '../metadata/metadata-file';
import { readTypes } from '../metadata/read-types';
import { settingsNeededBy } from '../metadata/type-needs';
import { profileOf } from '../profiles';

export interface TypeVersion {
  type: CredentialType & { version: string };
  documents: Documents;
  warnings: string[];
}

/** Throws a FormatError if the issuer, with these settings, cannot issue the type as it is described. */
export function readVersion(
  settings: Config,
  fileDocuments: Documents,
  id: string,
  given: JsonObject,
): TypeVersion {
  refusePaths(given);
  const configuration = validate(configurationSchema, given, 'the configuration');
  const version = hash('sha256', JSON.stringify([id, given])).slice(0, 32);
  const [documents, warnings] = [new Documents(settings.EXTERNAL_URL, fileDocuments), new Warnings()];
  const type = readTypes(settings, [{ id, configuration, version, warnings }], documents).get(id);
  if (!type)
    throw new FormatError(
      `format: ISSUER_PROFILE=${settings.ISSUER_PROFILE} issues only SD-JWTs under the DID`,
    );
  checkSettings(settings, configuration);
  return { type: { ...type, version }, documents, warnings: warnings.all };
}

/** A caller must not make the issuer read and publish its own files. */
function refusePaths({ issuance }: JsonObject): void {
  for (const name of ['oca_bundle', 'credential_schema'])
    if (isObject(issuance) && typeof issuance[name] === 'string')
      throw new FormatError(`issuance.${name}: must be an object; only the metadata file can name a path`);
}

function checkSettings(settings: Config, configuration: ConfigurationInFile): void {
  if (configuration.issuance?.signer === 'did' && profileOf(settings).signsWithCertificate)
    throw new FormatError(`issuance.signer: ISSUER_PROFILE=${settings.ISSUER_PROFILE} does not allow did`);
  const lacking = settingsNeededBy(configuration).filter(([name]) => settings[name] === undefined);
  if (lacking.length > 0)
    throw new FormatError(
      lacking.map(([name, reason]) => `the type needs the setting ${name}, because ${reason}`).join('; '),
    );
}
