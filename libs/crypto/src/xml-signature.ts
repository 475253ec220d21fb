import { hash, type KeyObject } from 'node:crypto';
import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import { DOMParser, type Element, onErrorStopParsing, XMLSerializer } from '@xmldom/xmldom';
import { SignedXml } from 'xml-crypto';
import { type AnyAlgorithm, algorithmsFor, verifyAs } from './algorithms';
import { type Certificate, readChain } from './x509/certificate';

export type XmlElement = Element;

export const MAX_XML_NESTING = 32;
export const MAX_XML_NODES = 50_000;
// The library sorts nodes in a time that grows with the square of their siblings.
export const MAX_XML_CHILDREN = 2000;
const MAX_REFERENCES = 4;

const XMLDSIG = 'http://www.w3.org/2000/09/xmldsig#';
const MORE = 'http://www.w3.org/2001/04/xmldsig-more#';

// These replace the library's own, which have SHA-1 and no ECDSA.
const DIGESTS = {
  'http://www.w3.org/2001/04/xmlenc#sha256': 'sha256',
  [`${MORE}sha384`]: 'sha384',
  'http://www.w3.org/2001/04/xmlenc#sha512': 'sha512',
};
const SIGNATURES = new Map(
  ([256, 384, 512] as const).flatMap((bits): [string, AnyAlgorithm][] => [
    [`${MORE}rsa-sha${bits}`, `RS${bits}`],
    [`${MORE}ecdsa-sha${bits}`, `ES${bits}`],
    [`http://www.w3.org/2007/05/xmldsig-more#sha${bits}-rsa-MGF1`, `PS${bits}`],
  ]),
);

/** The root element. There is no DTD, and so no entity but XML's own five. */
export function parseXml(text: string): XmlElement {
  if (/<!(DOCTYPE|ENTITY)/i.test(text))
    throw new FormatError('it has a DTD or is a web page, and neither is read');
  // Counted first: an element or attribute takes far more memory than its text.
  if (text.split(/<[^/]|=\s*["']/, MAX_XML_NODES + 2).length > MAX_XML_NODES + 1)
    throw new FormatError(`it exceeds the limit of ${MAX_XML_NODES} XML elements and attributes`);
  let root: Element | null;
  try {
    root = new DOMParser({ onError: onErrorStopParsing }).parseFromString(text, 'text/xml').documentElement;
  } catch (error) {
    throw new FormatError(`it is not well-formed XML: ${quote(messageOf(error))}`);
  }
  if (!root) throw new FormatError('it is not XML');
  for (let level = [root], depth = 1; level.length > 0; level = level.flatMap(elementsIn)) {
    if (depth++ > MAX_XML_NESTING)
      throw new FormatError(`it exceeds the XML nesting limit of ${MAX_XML_NESTING} levels`);
    if (level.some(isCrowded))
      throw new FormatError(`it exceeds the limit of ${MAX_XML_CHILDREN} XML nodes in one place`);
  }
  return root;
}

const isCrowded = ({ childNodes, attributes, parentNode }: Element): boolean =>
  Math.max(childNodes.length, attributes.length, parentNode?.childNodes.length ?? 0) > MAX_XML_CHILDREN;

const elementsIn = ({ childNodes }: Element): Element[] =>
  [...childNodes].filter((node): node is Element => node.nodeType === node.ELEMENT_NODE);

/** The elements at a path of names, which are all in one namespace. */
export function xmlElementsAt(from: XmlElement, namespace: string, path: string): XmlElement[] {
  const step = (elements: Element[], name: string): Element[] =>
    elements
      .flatMap(elementsIn)
      .filter(({ localName, namespaceURI }) => localName === name && namespaceURI === namespace);
  return path.split('/').reduce(step, [from]);
}

export interface SignedXmlDocument {
  /** Those that the signature shows. Nothing vouches for them. */
  certificates(): Certificate[];
  /** The elements that the signature covers, read anew from the signed bytes. Undefined if it does not hold. */
  contentSignedBy(key: KeyObject): XmlElement[] | undefined;
}

/** Reads a document with one enveloped signature. */
export function readSignedXml(text: string): SignedXmlDocument {
  const [signature, another] = xmlElementsAt(parseXml(text), XMLDSIG, 'Signature');
  if (!signature || another) throw new FormatError('its root element must hold exactly one XML signature');
  const at = (path: string): Element[] => xmlElementsAt(signature, XMLDSIG, path);
  if (signature.getElementsByTagNameNS('*', 'Reference').length > MAX_REFERENCES)
    throw new FormatError(`its signature exceeds the limit of ${MAX_REFERENCES} references`);
  const method = at('SignedInfo/SignatureMethod')[0]?.getAttribute('Algorithm') ?? '';
  const algorithm = SIGNATURES.get(method);
  if (!algorithm) throw new FormatError(`its signature algorithm ${quote(method)} is weak or unknown`);
  return {
    certificates: () =>
      readChain(at('KeyInfo/X509Data/X509Certificate'), 'KeyInfo', (element) =>
        Buffer.from((element as Element).textContent ?? '', 'base64'),
      ),
    contentSignedBy(key) {
      if (!algorithmsFor(key).includes(algorithm)) return undefined;
      const outcome: { holds?: boolean } = {};
      const checker = checkerFor(
        method,
        key,
        (signed, value) => (outcome.holds = verifyAs(algorithm, key, signed, value)),
      );
      try {
        checker.loadSignature(new XMLSerializer().serializeToString(signature));
        checker.checkSignature(text);
      } catch (error) {
        // It also throws for a signature that it has checked and found wrong.
        if (outcome.holds === undefined)
          throw new FormatError(`its signature cannot be checked: ${quote(messageOf(error))}`);
      }
      return outcome.holds ? checker.getSignedReferences().map(parseXml) : undefined;
    },
  };
}

function checkerFor(
  method: string,
  key: KeyObject,
  verify: (signed: Buffer, value: Buffer) => boolean,
): SignedXml {
  const checker = new SignedXml({ publicCert: key });
  class Verifier {
    getAlgorithmName = (): string => method;
    verifySignature = (signed: string, _key: unknown, value: string): boolean =>
      verify(Buffer.from(signed), Buffer.from(value, 'base64'));
  }
  const digests = Object.entries(DIGESTS).map(([uri, name]) => [
    uri,
    class {
      getAlgorithmName = (): string => uri;
      getHash = (xml: string): string => hash(name, xml, 'base64');
    },
  ]);
  return Object.assign(checker, {
    SignatureAlgorithms: { [method]: Verifier },
    HashAlgorithms: Object.fromEntries(digests) as SignedXml['HashAlgorithms'],
  });
}
