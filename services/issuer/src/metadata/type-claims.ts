// The claims that describe a credential's type rather than its subject.
import { type JsonObject, quote } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import type { CredentialType } from './credential-type';

/** Where the type is described. A type gives them, and an offer may replace them. */
export interface TypeLinks {
  'vct#integrity'?: string;
  vct_metadata_uri?: string;
  'vct_metadata_uri#integrity'?: string;
}

export const presentMembers = <Members extends object>(members: Members): Partial<Members> =>
  Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined)) as Partial<Members>;

export function linksOf({ links }: CredentialType, offered: TypeLinks = {}): TypeLinks {
  const { vct_metadata_uri: uri = links.vct_metadata_uri } = offered;
  // The type's hash is that of the type's own document.
  const { 'vct_metadata_uri#integrity': _hash, ...withoutHash } = links;
  return { ...(uri === links.vct_metadata_uri ? links : withoutHash), ...offered };
}

/** What goes into one credential beside its type. A name can stand only once, and then the subject's claim has it. */
export function claimsOf(
  type: CredentialType,
  subject: JsonObject,
  offered?: TypeLinks,
): { plain: JsonObject; disclosable: JsonObject } {
  const { layout } = type;
  if (layout) return { plain: {}, disclosable: layout.typed(layout.byNamespace(subject)) };
  const links = Object.entries(linksOf(type, offered)).filter(([name]) => !Object.hasOwn(subject, name));
  return {
    plain: { aka_vcts: type.otherTypes, ...Object.fromEntries(links) },
    disclosable: { ...type.versionClaims, ...subject },
  };
}

export function reviewTypeLinks(links: TypeLinks, warnings: Warnings): void {
  for (const name of ['vct#integrity', 'vct_metadata_uri#integrity'] as const) {
    const hash = links[name];
    if (hash !== undefined && !/^sha(256|384|512)-[\w+/-]{43,86}={0,2}(\s|\?|$)/.test(hash))
      warnings
        .at(name)
        .add(
          `${quote(hash)} is not of the form sha256-<base64>, so wallets that check it will refuse the credential`,
        );
  }
}
