// SD-JWT VC type metadata, which the issuer makes from a credential configuration.
import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import type { JsonObject } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import type { CredentialType } from './credential-type';
import type { Metadata } from './metadata';
import type { TypeLinks } from './type-claims';

type Types = Pick<Metadata, 'types' | 'typeMetadataUrl'>;

/** By the type's `vct`, by the end of a `vct` or `vct_metadata_uri` that is this route's URL, or by its id. */
export function findTypeMetadata({ types, typeMetadataUrl }: Types, name: string): JsonObject | undefined {
  const url = typeMetadataUrl + encodeURIComponent(name);
  const all = [...types.values()].filter(({ layout }) => !layout);
  const type =
    all.find(({ name: vct }) => vct === name || vct === url) ??
    types.get(name) ??
    all.find(({ links }) => links.vct_metadata_uri === url);
  return type && !type.layout ? typeMetadataOf(type) : undefined;
}

function typeMetadataOf({ name: vct, display, claims }: CredentialType): JsonObject {
  return {
    vct,
    name: display?.[0]?.name,
    display: display?.map(({ locale = 'und', name, description }) => ({ locale, name, description })),
    claims: claims?.map(({ path, mandatory, display: labels }) => ({
      path,
      mandatory,
      sd: 'always',
      display: labels?.map(({ locale = 'und', name }) => ({ locale, label: name })),
    })),
  };
}

/** A link or hash that was made for another system's document does not fit the one that we serve. */
export function reviewOwnLinks(metadata: Types, vct: string, links: TypeLinks, warnings: Warnings): void {
  for (const [name, url] of [
    ['vct', vct],
    ['vct_metadata_uri', links.vct_metadata_uri],
  ] as const) {
    const integrity = links[`${name}#integrity`];
    if (integrity !== undefined && url === undefined)
      warnings.at(`${name}#integrity`).add(`there is no ${name} whose hash it could be`);
    if (!url?.startsWith(metadata.typeMetadataUrl)) continue;
    const served = findTypeMetadata(metadata, unescape(url.slice(metadata.typeMetadataUrl.length)));
    if (!served) {
      warnings.at(name).add(`the issuer serves nothing at ${url}`);
      continue;
    }
    const hashes = ['sha256', 'sha384', 'sha512'].map(
      (algorithm) => `${algorithm}-${hash(algorithm, JSON.stringify(served), 'base64')}`,
    );
    if (integrity !== undefined && !hashes.some((own) => integrity.includes(own))) {
      warnings
        .at(`${name}#integrity`)
        .add(
          `wallets that check it will refuse the credential: what the issuer serves at ${url} has ${String(hashes[0])}`,
        );
    }
  }
}
