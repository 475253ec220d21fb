import type { KeyObject } from 'node:crypto';
import { algorithmOf, decodeMultikey, importPublicJwk, importVerificationJwk } from '@svc-trust/crypto';
import { FormatError, isArray, isObject, type JsonObject, quote } from '@svc-trust/encoding';
import { absoluteKid, didOfKid } from '../did-url';
import type { NamedKey } from './build-document';

export type Relationship = 'assertionMethod' | 'authentication';
const RELATIONSHIPS: readonly Relationship[] = ['assertionMethod', 'authentication'];

const listOf = (value: unknown): unknown[] => (isArray(value) ? value : []);

/** The keys of a verified DID document, by verification method. */
export class DidDocument {
  private readonly methods = new Map<string, JsonObject>();
  private readonly keys = new Map<string, KeyObject>();
  private readonly roles = { assertionMethod: new Set<string>(), authentication: new Set<string>() };
  private readonly repeatedIds = new Set<string>();

  constructor(
    readonly did: string,
    readonly json: JsonObject,
  ) {
    for (const method of listOf(json.verificationMethod)) this.add(method);
    for (const relationship of RELATIONSHIPS) {
      for (const item of listOf(json[relationship])) {
        const id = typeof item === 'string' ? absoluteKid(item, did) : this.add(item);
        if (id !== undefined) this.roles[relationship].add(id);
      }
    }
  }

  /** Whether `kid` is a key of this DID for one of the purposes. */
  has(kid: string, purposes: readonly Relationship[]): boolean {
    const id = absoluteKid(kid, this.did);
    return this.methods.has(id) && purposes.some((purpose) => this.roles[purpose].has(id));
  }

  /** Throws a FormatError that names the key unless it is this DID's own, for one of the purposes. */
  key(kid: string, purposes: readonly Relationship[]): KeyObject {
    if (!this.has(kid, purposes)) {
      const known = purposes.flatMap((purpose) =>
        [...this.roles[purpose]].map((id) => id.replace(this.did, '')),
      );
      throw new FormatError(
        `the key ${quote(kid)} is not an ${purposes.join(' or ')} key of ${this.did}, which has ${quote(known)}`,
      );
    }
    return this.read(absoluteKid(kid, this.did));
  }

  keysFor(purpose: Relationship): NamedKey[] {
    return [...this.roles[purpose]].map((id) => ({
      name: id.slice(id.indexOf('#') + 1),
      key: this.key(id, [purpose]),
    }));
  }

  /** Refuses a document with a key that could never be used, or that must never be published. */
  checkKeys(): void {
    for (const [id, { publicKeyJwk }] of this.methods) {
      // What we publish keeps to the kinds of key that every wallet reads.
      if (publicKeyJwk !== undefined) importPublicJwk(publicKeyJwk, `the key ${quote(id)}`);
      algorithmOf(this.read(id));
    }
    for (const relationship of RELATIONSHIPS) {
      const unknown = [...this.roles[relationship]].find((id) => !this.methods.has(id));
      if (unknown)
        throw new FormatError(`${relationship} names ${quote(unknown)}, which is no verificationMethod`);
    }
  }

  private add(method: unknown): string | undefined {
    if (!isObject(method) || typeof method.id !== 'string') return undefined;
    const id = absoluteKid(method.id, this.did);
    if (this.methods.has(id)) this.repeatedIds.add(id);
    this.methods.set(id, method);
    return id;
  }

  private read(id: string): KeyObject {
    const known = this.keys.get(id);
    if (known) return known;
    const what = `the key ${quote(id)}`;
    const { controller = this.did, publicKeyJwk, publicKeyMultibase } = this.methods.get(id) ?? {};
    if (this.repeatedIds.has(id)) throw new FormatError(`${what} is defined more than once`);
    if (didOfKid(id) !== this.did || controller !== this.did) {
      throw new FormatError(`${what} belongs to another DID than ${this.did}`);
    }
    const key =
      publicKeyMultibase === undefined
        ? importVerificationJwk(publicKeyJwk, what)
        : decodeMultikey(publicKeyMultibase, what);
    this.keys.set(id, key);
    return key;
  }
}
