import type { ClaimsPath, SdJwtVcFormat } from '@svc-trust/credentials';
import { PROOF_ALGORITHMS } from '@svc-trust/crypto';
import { type JsonObject, quote } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import { isReservedClaim } from '../offers/claims';
import type { ClaimDescription, Display } from './claim-descriptions';
import type { ConfigurationInFile } from './metadata-file';
import { noteUnused, reviewDisplay } from './review-members';
import { presentMembers, reviewTypeLinks, type TypeLinks } from './type-claims';

const BINDING_METHODS = ['jwk', 'did:jwk', 'did:key'] as const;

/** A credential configuration, in whichever form the file has it. */
export interface CredentialType {
  format: SdJwtVcFormat;
  vct: string;
  links: TypeLinks;
  otherTypes: string[] | undefined;
  /** Claims that each credential of the type has as disclosures. */
  versionClaims: JsonObject;
  bindingMethods: readonly string[];
  proofAlgorithms: readonly string[];
  display: Display | undefined;
  claims: ClaimDescription[] | undefined;
  mandatoryClaims: ClaimsPath[];
  /** Its entry in the issuer's metadata. */
  published: JsonObject;
}

export function readCredentialType(given: ConfigurationInFile, warnings: Warnings): CredentialType {
  const {
    format,
    vct,
    aka_vcts: akaVcts,
    'vct#integrity': vctIntegrity,
    vct_metadata_uri: uri,
    'vct_metadata_uri#integrity': uriIntegrity,
    vct_version,
    vct_subtype,
    vct_subtype_version,
    cryptographic_binding_methods_supported: givenMethods,
    credential_signing_alg_values_supported: givenAlgorithms,
    proof_types_supported: { jwt, ...otherProofTypes } = {},
    credential_metadata: { display = given.display, claims: _claims, ...otherMetadata } = {},
    display: _display,
    claims: _olderClaims,
    credential_definition: definition,
    order: _order,
    ...others
  } = given;
  const { proof_signing_alg_values_supported: givenProofAlgorithms, ...otherProofRules } = jwt ?? {};
  const { credentialSubject: _subject, ...otherDefinition } = definition ?? {};
  noteUnused(others, warnings);
  noteUnused(otherMetadata, warnings.at('credential_metadata'));
  noteUnused(otherProofRules, warnings.at('proof_types_supported', 'jwt'));
  noteUnused(otherDefinition, warnings.at('credential_definition'));
  for (const name of Object.keys(otherProofTypes))
    warnings
      .at('proof_types_supported', name)
      .add('this proof type is not supported, so wallets are shown only jwt');
  reviewDisplay(
    display,
    given.credential_metadata?.display
      ? warnings.at('credential_metadata', 'display')
      : warnings.at('display'),
  );

  const bindingMethods = warnings
    .at('cryptographic_binding_methods_supported')
    .keepSupported(givenMethods, BINDING_METHODS, ['jwk']);
  const proofAlgorithms = warnings
    .at('proof_types_supported', 'jwt', 'proof_signing_alg_values_supported')
    .keepSupported(givenProofAlgorithms, PROOF_ALGORITHMS, ['ES256']);
  const algorithms = warnings
    .at('credential_signing_alg_values_supported')
    .keepSupported(givenAlgorithms, ['ES256']);
  const links = presentMembers({
    'vct#integrity': vctIntegrity,
    vct_metadata_uri: uri,
    'vct_metadata_uri#integrity': uriIntegrity,
  });
  reviewTypeLinks(links, warnings);
  const otherTypes = [...new Set(akaVcts)].filter((type) => type !== vct);
  const claims = mergeClaims(given, warnings);
  return {
    format,
    vct,
    links,
    otherTypes: otherTypes.length > 0 ? otherTypes : undefined,
    versionClaims: presentMembers({ vct_version, vct_subtype, vct_subtype_version }),
    bindingMethods,
    proofAlgorithms,
    display,
    claims,
    mandatoryClaims: mandatoryPaths(claims ?? [], warnings),
    published: {
      ...given,
      cryptographic_binding_methods_supported: bindingMethods,
      credential_signing_alg_values_supported: algorithms,
      proof_types_supported: { jwt: { ...jwt, proof_signing_alg_values_supported: proofAlgorithms } },
      credential_metadata: (given.credential_metadata ?? display ?? claims) && {
        ...otherMetadata,
        display,
        claims,
      },
      credential_definition: definition && otherDefinition,
      claims: undefined,
    },
  };
}

/** The descriptions of all three places, in the 1.0 form. A claim is mandatory if any of them says so. */
function mergeClaims(given: ConfigurationInFile, warnings: Warnings): ClaimDescription[] | undefined {
  const {
    credential_metadata: metadata,
    claims: older = [],
    credential_definition: definition,
    order = [],
  } = given;
  const all = [...(metadata?.claims ?? []), ...older, ...(definition?.credentialSubject ?? [])];
  const byPath = new Map<string, ClaimDescription>();
  const unchecked = new Set<string>();
  for (const description of all) {
    const { path, mandatory, display, ...others } = description;
    for (const name of Object.keys(others)) unchecked.add(name);
    reviewDisplay(display, warnings.at('claims', path.join('.'), 'display'));
    const first = byPath.get(JSON.stringify(path));
    byPath.set(JSON.stringify(path), {
      ...(first ?? (metadata?.claims?.includes(description) ? description : { path })),
      mandatory: first?.mandatory === true ? true : (mandatory ?? first?.mandatory),
      display: mergeLabels(first?.display, display),
    });
  }
  if (unchecked.size > 0)
    warnings
      .at('claims')
      .add(`${quote([...unchecked])} in their descriptions has no effect; offers are not checked against it`);
  const undescribed = order.filter((name) => !all.some(({ path }) => path[0] === name));
  if (undescribed.length > 0) warnings.at('order').add(`no claim is described as ${quote(undescribed)}`);
  // In 1.0 the list's own order is the one to show.
  const rank = ({ path: [name] }: ClaimDescription): number =>
    order.includes(String(name)) ? order.indexOf(String(name)) : order.length;
  return all.length > 0 ? [...byPath.values()].sort((one, other) => rank(one) - rank(other)) : undefined;
}

function mergeLabels(first: Display | undefined, second: Display | undefined): Display | undefined {
  const further = second?.filter(({ locale }) => !first?.some((label) => label.locale === locale));
  return first ? [...first, ...(further ?? [])] : further;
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
