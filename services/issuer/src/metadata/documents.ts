// What wallets fetch about a type: its metadata, its OCA bundle and its JSON Schema. Links to them carry a hash.
import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import type { Warnings } from '@svc-trust/validation';

export const DOCUMENT_KINDS = ['vct', 'oca', 'json-schema'] as const;
export type DocumentKind = (typeof DOCUMENT_KINDS)[number];

export interface Document {
  kind: DocumentKind;
  name: string;
  text: string;
}

const integrityOf = (text: string, algorithm = 'sha256'): string =>
  `${algorithm}-${hash(algorithm, text, 'base64')}`;

export const documentKey = (kind: DocumentKind, name: string): string => `${kind}/${name}`;

export class Documents {
  private readonly texts = new Map<string, string>();

  /** What `earlier` has comes first, and is not changed. */
  constructor(
    private readonly issuerUrl: string,
    private readonly earlier?: Documents,
  ) {}

  /** The first of a name stays. */
  add({ kind, name, text }: Document): void {
    if (this.find(kind, name) === undefined) this.texts.set(documentKey(kind, name), text);
  }

  addAll({ texts }: Documents): void {
    for (const [key, text] of texts) if (!this.texts.has(key)) this.texts.set(key, text);
  }

  /** Without those of `earlier`. */
  get keys(): string[] {
    return [...this.texts.keys()];
  }

  find(kind: DocumentKind, name: string): string | undefined {
    return this.earlier?.find(kind, name) ?? this.texts.get(documentKey(kind, name));
  }

  urlOf(kind: DocumentKind, name: string): string {
    return `${this.issuerUrl}/oid4vci/${kind}/${encodeURIComponent(name)}`;
  }

  /** The name in a URL of ours. */
  nameIn(url: string | undefined, kind: DocumentKind): string | undefined {
    const base = this.urlOf(kind, '');
    return url?.startsWith(base) ? unescape(url.slice(base.length)) : undefined;
  }

  /** Undefined unless the issuer serves something at this URL. */
  integrityAt(url: string | undefined, kind: DocumentKind): string | undefined {
    const text = this.textAt(url, kind);
    return text === undefined ? undefined : integrityOf(text);
  }

  /** A link or hash that was made for another system's document does not fit the one that we serve. */
  reviewLink(
    kind: DocumentKind,
    [member, url, integrity]: [member: string, url: unknown, integrity: unknown],
    warnings: Warnings,
  ): void {
    if (integrity !== undefined && url === undefined)
      warnings.at(`${member}#integrity`).add(`there is no ${member} whose hash it could be`);
    if (typeof url !== 'string' || this.nameIn(url, kind) === undefined) return;
    const text = this.textAt(url, kind);
    if (text === undefined) return warnings.at(member).add(`the issuer serves nothing at ${url}`);
    const hashes = ['sha256', 'sha384', 'sha512'].map((algorithm) => integrityOf(text, algorithm));
    if (typeof integrity === 'string' && !hashes.some((own) => integrity.includes(own)))
      warnings
        .at(`${member}#integrity`)
        .add(
          `wallets that check it will refuse the credential: what the issuer serves at ${url} has ${integrityOf(text)}`,
        );
  }

  private textAt(url: string | undefined, kind: DocumentKind): string | undefined {
    const name = this.nameIn(url, kind);
    return name === undefined ? undefined : this.find(kind, name);
  }
}
