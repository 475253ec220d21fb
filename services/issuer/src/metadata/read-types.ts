import type { Warnings } from '@svc-trust/validation';
import type { Config } from '../config';
import { profileOf } from '../profiles';
import { type CredentialType, readCredentialType } from './credential-type';
import type { Documents } from './documents';
import { fitsProfile, fitToProfile } from './fit-to-profile';
import type { ConfigurationInFile } from './metadata-file';
import { addTypeDocuments, reviewOwnLinks, withOwnLinks } from './type-metadata';

interface GivenType {
  id: string;
  configuration: ConfigurationInFile;
  version?: string;
  warnings: Warnings;
}

/** It adds their documents to `documents`. A file is complete if it is whole metadata, and not our short form. */
export function readTypes(
  settings: Config,
  given: readonly GivenType[],
  documents: Documents,
  isFileComplete = false,
): Map<string, CredentialType> {
  const profile = profileOf(settings);
  const context = {
    profile,
    hasDid: Boolean(settings.ISSUER_ID),
    hasSignIn: Boolean(settings.OIDC_ISSUER_URL) && !profile.hasPlainOffersOnly,
  };
  const fitting = given.flatMap(({ configuration, ...one }) => {
    if (fitsProfile(configuration, profile))
      return { ...one, configuration: fitToProfile(configuration, profile, one.warnings) };
    one.warnings.add(
      `it is left out, because ISSUER_PROFILE=${profile.name} issues only SD-JWTs under the DID`,
    );
    return [];
  });
  const read = fitting.map((one) => ({
    ...one,
    type: { ...readCredentialType(one.id, one.configuration, context, one.warnings), version: one.version },
  }));
  addTypeDocuments(documents, new Map(read.map(({ id, type }) => [id, type])), profile);
  return new Map(
    read.map(({ id, type, configuration, warnings }) => {
      const linked = withOwnLinks(id, type, documents, profile);
      reviewOwnLinks(documents, linked.name, linked.links, warnings);
      reviewProofTypes(configuration, isFileComplete, warnings);
      return [id, linked];
    }),
  );
}

/** Our short form leaves all of these out. In complete metadata, no proof type means a credential with no holder key. */
function reviewProofTypes(
  { proof_types_supported: proofs, credential_signing_alg_values_supported: algorithms }: ConfigurationInFile,
  isFileComplete: boolean,
  warnings: Warnings,
): void {
  if ((isFileComplete || (proofs ?? algorithms)) && !proofs?.jwt && !proofs?.attestation)
    warnings
      .at('proof_types_supported')
      .add("it names no jwt proof, but every credential is bound to the wallet's key all the same");
}
