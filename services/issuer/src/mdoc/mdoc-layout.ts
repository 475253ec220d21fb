import { FormatError, isObject, type JsonObject, quote } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import type { ClaimDescription } from '../metadata/claim-descriptions';
import type { IssuanceOptions } from '../metadata/issuance-options';
import {
  AGE_DOCTYPE,
  builtInType,
  type ElementType,
  isAgeThreshold,
  MAIN_NAMESPACES,
} from './built-in-types';
import { toElementValue } from './element-values';

export type NameSpaces = Record<string, JsonObject>;

/** The namespaces of an mdoc type, and the types of their elements. */
export class MdocLayout {
  readonly namespaces: readonly [string, ...string[]];
  /** By namespace and element. A type that was given without a namespace stands under "*". */
  private readonly types = new Map<string, ElementType>();

  constructor(
    private readonly doctype: string,
    claims: readonly ClaimDescription[],
    elementTypes: IssuanceOptions['element_types'] = {},
  ) {
    const named = new Set([MAIN_NAMESPACES.get(doctype) ?? []].flat());
    for (const { path } of claims) if (path.length > 1) named.add(String(path[0]));
    for (const [name, given] of Object.entries(elementTypes)) {
      if (typeof given === 'string') this.types.set(`* ${name}`, given);
      else {
        named.add(name);
        for (const [element, type] of Object.entries(given)) this.types.set(`${name} ${element}`, type);
      }
    }
    const [first = doctype, ...others] = named;
    this.namespaces = [first, ...others];
  }

  /** Wallets expect each path to start with a namespace. */
  describe(claims: readonly ClaimDescription[], warnings: Warnings): ClaimDescription[] {
    const { namespaces } = this;
    return claims.flatMap((claim) => {
      if (claim.path.length > 1) return claim;
      if (namespaces.includes(String(claim.path[0]))) return [];
      if (namespaces.length > 1)
        warnings.add(`${quote(claim.path)} has no namespace, so it counts as one of ${namespaces[0]}`);
      return { ...claim, path: [namespaces[0], ...claim.path] };
    });
  }

  /** Subject data is by namespace already, or flat if there is only one. */
  byNamespace(subject: JsonObject): NameSpaces {
    const { namespaces } = this;
    const members = Object.entries(subject);
    if (isObject(subject[this.doctype]) && !namespaces.includes(this.doctype))
      throw new FormatError(
        `${quote(this.doctype)} is the doctype, and no namespace; use ${quote(namespaces)}`,
      );
    const looksNested = members.some(
      ([name, value]) => namespaces.includes(name) || (name.includes('.') && isObject(value)),
    );
    if (!looksNested && namespaces.length === 1) return { [namespaces[0]]: subject };
    const [stray] = members.find(([, value]) => !isObject(value) || Object.keys(value).length === 0) ?? [];
    if (stray === undefined) return subject as NameSpaces;
    throw new FormatError(
      `${quote(stray)} is no namespace with elements; give {"<namespace>": {"<element>": value}}, with ${quote(namespaces)}`,
    );
  }

  /** Subject data comes in either shape, and a schema must hold for both. `names` are those at its top. */
  shapedFor(names: readonly unknown[], subject: JsonObject): JsonObject {
    const [nameSpaces, [first, ...others]] = [this.byNamespace(subject), this.namespaces];
    return others.length > 0 || names.includes(first) ? nameSpaces : (nameSpaces[first] ?? {});
  }

  /** Refuses values of the wrong type, and names them all. */
  typed(nameSpaces: NameSpaces): NameSpaces {
    const faults: string[] = [];
    const typedElement = (namespace: string, element: string, value: unknown): unknown => {
      if (this.doctype === AGE_DOCTYPE && !(namespace === AGE_DOCTYPE && isAgeThreshold(element)))
        faults.push(`the element ${namespace}.${element} is not allowed: an age proof has only age_over_NN`);
      const type =
        this.types.get(`${namespace} ${element}`) ??
        this.types.get(`* ${element}`) ??
        builtInType(namespace, element);
      return toElementValue(value, type, [namespace, element], faults);
    };
    const typed = mapValues(nameSpaces, (namespace, elements) =>
      mapValues(elements, (element, value) => typedElement(namespace, element, value)),
    );
    if (faults.length > 0) throw new FormatError(faults.join('; '));
    return typed;
  }
}

const mapValues = <From, To>(
  object: Record<string, From>,
  change: (name: string, value: From) => To,
): Record<string, To> =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(name, value)]));
