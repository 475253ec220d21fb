// SD-JWT VC type metadata, which the issuer makes from a credential configuration.
import type { JsonObject } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import type { Profile } from '../profiles';
import type { CredentialType } from './credential-type';
import type { DocumentKind, Documents } from './documents';
import { presentMembers, type TypeLinks } from './type-claims';

/** A type's metadata is served under its `vct`, the end of a `vct` or `vct_metadata_uri` that is our URL, and its id. */
export function addTypeDocuments(
  documents: Documents,
  types: ReadonlyMap<string, CredentialType>,
  profile: Profile,
): void {
  const served = [...types]
    .filter(([, { layout }]) => !layout)
    .map(([id, type]) => ({ id, type, text: JSON.stringify(typeMetadataOf(id, type, documents, profile)) }));
  const namings: ((one: (typeof served)[number]) => string | undefined)[] = [
    ({ type }) => documents.nameIn(type.name, 'vct') ?? type.name,
    ({ type }) => type.name,
    ({ id }) => id,
    ({ type }) => type.version,
    ({ type }) => documents.nameIn(type.links.vct_metadata_uri, 'vct'),
  ];
  for (const nameOf of namings) {
    for (const one of served) {
      const name = nameOf(one);
      if (name !== undefined) documents.add({ kind: 'vct', name, text: one.text });
    }
  }
}

/** Credentials hold a document's URL with its hash, so each version of a type has URLs of its own. */
const lastingNameOf = (id: string, { version = id }: CredentialType): string => version;

/** It also adds the documents that the metadata points to. */
function typeMetadataOf(
  id: string,
  type: CredentialType,
  documents: Documents,
  { versions, needsSwissMetadata }: Profile,
): JsonObject {
  const { name: vct, claims, ocaBundle, credentialSchema } = type;
  const publish = (kind: DocumentKind, member: string, document: JsonObject): JsonObject => {
    const name = lastingNameOf(id, type);
    documents.add({ kind, name, text: JSON.stringify(document) });
    const url = documents.urlOf(kind, name);
    return { [member]: url, [`${member}#integrity`]: documents.integrityAt(url, kind) };
  };
  const rendering = ocaBundle && {
    oca: publish('oca', 'uri', { profile_version: versions?.credential, ...ocaBundle }),
  };
  // Drafts of SD-JWT VC had `lang`, and the swiyu wallet for Android cannot do without it.
  const language = (locale = 'und'): JsonObject => ({
    locale,
    lang: needsSwissMetadata ? locale : undefined,
  });
  const display = type.display?.length || !rendering ? type.display : [{ name: vct }];
  return {
    vct,
    name: display?.[0]?.name,
    display: display?.map(({ locale, name = needsSwissMetadata ? vct : undefined, description }) => ({
      ...language(locale),
      name,
      description,
      rendering,
    })),
    claims: claims?.map(({ path, mandatory, display: labels }) => ({
      path,
      mandatory,
      sd: 'always',
      display: labels?.map(({ locale, name }) => ({ ...language(locale), label: name })),
    })),
    ...(credentialSchema && publish('json-schema', 'schema_uri', credentialSchema)),
    profile_version: versions?.credential,
  };
}

/** Lets a wallet find the type's documents from its credential, and check those that we serve. */
export function withOwnLinks(
  id: string,
  type: CredentialType,
  documents: Documents,
  profile: Profile,
): CredentialType {
  const hasDocuments = Boolean(type.ocaBundle ?? type.credentialSchema);
  if (!hasDocuments && !profile.needsSwissMetadata) return type;
  const vctIntegrity = documents.integrityAt(type.name, 'vct');
  const ownUri = documents.urlOf('vct', lastingNameOf(id, type));
  const { vct_metadata_uri: uri = hasDocuments && !vctIntegrity ? ownUri : undefined } = type.links;
  const links = {
    ...presentMembers({
      'vct#integrity': vctIntegrity,
      vct_metadata_uri: uri,
      'vct_metadata_uri#integrity': documents.integrityAt(uri, 'vct'),
    }),
    ...type.links,
  };
  return { ...type, links, published: { ...type.published, ...links } };
}

export function reviewOwnLinks(
  documents: Documents,
  vct: string,
  links: TypeLinks,
  warnings: Warnings,
): void {
  documents.reviewLink('vct', ['vct', vct, links['vct#integrity']], warnings);
  const { vct_metadata_uri: uri, 'vct_metadata_uri#integrity': integrity } = links;
  documents.reviewLink('vct', ['vct_metadata_uri', uri, integrity], warnings);
}
