import { escape } from 'node:querystring';
import { type ClaimsPath, type FormatName, MDOC_FORMAT } from '@svc-trust/credentials';
import { MDOC_ALGORITHMS } from '@svc-trust/crypto';
import { type JsonObject, quote } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import { AGE_DOCTYPE, MAIN_NAMESPACES } from '../mdoc/built-in-types';
import { MdocLayout } from '../mdoc/mdoc-layout';
import { isReservedClaim } from '../offers/claims';
import type { Profile } from '../profiles';
import type { ClaimDescription, Display } from './claim-descriptions';
import type { ClaimsCheck } from './claims-schema';
import type { SignerKind } from './issuance-options';
import { mergeClaims } from './merge-claims';
import type { ConfigurationInFile } from './metadata-file';
import { type ProofTypes, readProofTypes } from './proof-types';
import { noteUnused, reviewDisplay } from './review-members';
import { presentMembers, reviewTypeLinks, type TypeLinks } from './type-claims';

/** A credential configuration, in whichever form the file has it. */
export interface CredentialType {
  /** Only a type that was made by the API has one. */
  version?: string;
  format: FormatName;
  /** The `vct` or the doctype. */
  name: string;
  /** Only an mdoc has one. */
  layout: MdocLayout | undefined;
  /** By which a wallet asks for it at a sign-in. */
  scope: string;
  signer: SignerKind;
  checkSchema: ClaimsCheck | undefined;
  validitySec: number | undefined;
  isRevocable: boolean;
  isRenewable: boolean;
  links: TypeLinks;
  /** What the issuer serves about it, beside its type metadata. */
  ocaBundle: JsonObject | undefined;
  credentialSchema: JsonObject | undefined;
  otherTypes: string[] | undefined;
  /** Claims that each credential of the type has as disclosures. */
  versionClaims: JsonObject;
  bindingMethods: readonly string[];
  proofTypes: ProofTypes;
  display: Display | undefined;
  claims: ClaimDescription[] | undefined;
  mandatoryClaims: ClaimsPath[];
  /** Its entry in the issuer's metadata. */
  published: JsonObject;
}

/** What the issuer's settings mean for every type. */
export interface TypeContext {
  profile: Profile;
  hasDid: boolean;
  hasSignIn: boolean;
}

export function readCredentialType(
  id: string,
  given: ConfigurationInFile,
  { profile, hasDid, hasSignIn }: TypeContext,
  warnings: Warnings,
): CredentialType {
  const {
    format,
    vct,
    doctype,
    scope: givenScope,
    issuance = {},
    aka_vcts: akaVcts,
    'vct#integrity': vctIntegrity,
    vct_metadata_uri: uri,
    'vct_metadata_uri#integrity': uriIntegrity,
    vct_version,
    vct_subtype,
    vct_subtype_version,
    cryptographic_binding_methods_supported: givenMethods,
    credential_signing_alg_values_supported: givenAlgorithms,
    proof_types_supported: givenProofTypes,
    credential_metadata: { display = given.display, claims: _claims, ...otherMetadata } = {},
    display: _display,
    claims: _olderClaims,
    credential_definition: definition,
    order: _order,
    credential_refresh_disabled: isRefreshDisabled,
    ...others
  } = given;
  const isMdoc = format === MDOC_FORMAT;
  const name = (isMdoc ? doctype : vct) ?? '';
  const { credentialSubject: _subject, ...otherDefinition } = definition ?? {};
  const links = presentMembers({
    'vct#integrity': vctIntegrity,
    vct_metadata_uri: uri,
    'vct_metadata_uri#integrity': uriIntegrity,
  });
  const versionClaims = presentMembers({ vct_version, vct_subtype, vct_subtype_version });
  const ofOtherFormat = isMdoc ? { vct, aka_vcts: akaVcts, ...links, ...versionClaims } : { doctype };
  noteUnused(
    presentMembers({ ...(!hasSignIn && { scope: givenScope }), ...ofOtherFormat, ...others }),
    warnings,
  );
  noteUnused(otherMetadata, warnings.at('credential_metadata'));
  noteUnused(otherDefinition, warnings.at('credential_definition'));
  const proofTypes = readProofTypes(
    givenProofTypes,
    profile.proofAlgorithms,
    warnings.at('proof_types_supported'),
  );
  reviewDisplay(
    display,
    given.credential_metadata?.display
      ? warnings.at('credential_metadata', 'display')
      : warnings.at('display'),
  );

  const ownKey = isMdoc ? 'cose_key' : 'jwk';
  const bindingMethods = warnings
    .at('cryptographic_binding_methods_supported')
    .keepSupported(
      givenMethods,
      isMdoc || profile.bindsByKeyOnly ? [ownKey] : [ownKey, 'did:jwk', 'did:key'],
      [ownKey],
    );
  const algorithms = warnings
    .at('credential_signing_alg_values_supported')
    .keepSupported<string | number>(givenAlgorithms, isMdoc ? MDOC_ALGORITHMS.ES256.slice(0, 1) : ['ES256']);
  reviewTypeLinks(links, warnings);
  const otherTypes = [...new Set(akaVcts)].filter((type) => type !== vct);
  const { schema } = issuance;
  const meant = [...MAIN_NAMESPACES.keys()].find(
    (known) => known !== doctype && known.toLowerCase() === doctype?.toLowerCase(),
  );
  if (isMdoc && meant)
    warnings
      .at('doctype')
      .add(`its case differs from ${quote(meant)}, so it is another type, with no built-in elements`);
  const described = mergeClaims(given, warnings);
  const layout = isMdoc ? new MdocLayout(name, described ?? [], issuance.element_types) : undefined;
  const claims = described && (layout?.describe(described, warnings.at('claims')) ?? described);
  const scope = givenScope ?? (name === AGE_DOCTYPE ? 'proof_of_age' : escape(id));
  if (hasSignIn && !/^[!#-[\]-~]+$/.test(scope))
    warnings.at('scope').add(`no wallet can ask for ${quote(scope)}: a scope is one word of ASCII`);
  return {
    format,
    name,
    layout,
    scope,
    signer: issuance.signer ?? (isMdoc || !hasDid || profile.signsWithCertificate ? 'x509' : 'did'),
    checkSchema:
      schema && ((subject) => schema.check(layout?.shapedFor(schema.topNames, subject) ?? subject)),
    validitySec: issuance.validity_seconds,
    isRevocable: issuance.revocable ?? false,
    isRenewable: issuance.renewable ?? false,
    links,
    ocaBundle: issuance.oca_bundle,
    credentialSchema: issuance.credential_schema,
    otherTypes: otherTypes.length > 0 ? otherTypes : undefined,
    versionClaims,
    bindingMethods,
    proofTypes,
    display,
    claims,
    mandatoryClaims: mandatoryPaths(claims ?? [], warnings),
    published: {
      ...given,
      issuance: undefined,
      scope: hasSignIn ? scope : givenScope,
      cryptographic_binding_methods_supported: bindingMethods,
      credential_signing_alg_values_supported: algorithms,
      proof_types_supported: {
        jwt: proofTypes.jwt?.published,
        attestation: proofTypes.attestation?.published,
      },
      credential_metadata: (given.credential_metadata ?? display ?? claims) && {
        ...otherMetadata,
        display,
        claims,
      },
      credential_definition: definition && otherDefinition,
      claims: undefined,
      // The swiyu wallets would otherwise offer a renewal that is refused.
      credential_refresh_disabled:
        isRefreshDisabled ?? (profile.needsSwissMetadata ? !issuance.renewable : undefined),
    },
  };
}

/** No offer can have a reserved claim, so demanding one would refuse them all. */
function mandatoryPaths(claims: readonly ClaimDescription[], warnings: Warnings): ClaimsPath[] {
  const paths = claims.filter(({ mandatory }) => mandatory).map(({ path }) => path);
  return paths.filter((path) => {
    if (typeof path[0] === 'string' && !isReservedClaim(path[0])) return true;
    warnings
      .at('claims')
      .add(`no offer can give the claim ${quote(path)}, so it is not treated as mandatory`);
    return false;
  });
}
