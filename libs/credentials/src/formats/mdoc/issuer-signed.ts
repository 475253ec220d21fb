import { hash } from 'node:crypto';
import {
  algorithmNumberOf,
  type Certificate,
  coseAlgorithm,
  isoSeconds,
  readCose,
  type SignatureAlgorithm,
  epochSeconds,
} from '@svc-trust/crypto';
import {
  cborArray,
  cborBudget,
  cborBytes,
  cborMap,
  cborText,
  cborToJson,
  cborUint,
  decodeEmbeddedCbor,
  encodeCbor,
  type CborBudget,
  FormatError,
  type JsonObject,
  quote,
  setMember,
} from '@svc-trust/encoding';
import type { Credential } from '../../credential/credential';
import { type Signed, signedCose } from '../../credential/issuer-signature';
import { Refusal } from '../../errors';
import { type Mso, readMso } from './mso';

export const MAX_MDOC_ELEMENTS = 1000;

export interface MdocElement {
  readonly location: readonly [namespace: string, identifier: string];
  readonly digestId: number;
  /** As JSON. */
  readonly value: unknown;
  /** The item as it came, which is what its digest covers. */
  readonly item: unknown;
}

/** A well-formed mdoc. Its signature, digests, times and status are not checked yet. */
export interface Mdoc extends Credential {
  readonly disclosures: readonly MdocElement[];
  readonly issuerAuth: unknown;
  readonly signature: Signed;
  readonly signer: Certificate;
  readonly mso: Mso;
}

/** Reads an IssuerSigned. Throws a FormatError. */
export function readIssuerSigned(
  value: unknown,
  algorithms: readonly SignatureAlgorithm[],
  budget = cborBudget(),
): Mdoc {
  const issuerSigned = cborMap(value, 'issuerSigned');
  const issuerAuth = issuerSigned.get('issuerAuth');
  const message = readCose(issuerAuth, 'issuerAuth', budget);
  const number = algorithmNumberOf(message);
  const algorithm = algorithms.find((name) => name === coseAlgorithm(number));
  if (!algorithm)
    throw new FormatError(
      `its issuerAuth has the alg ${quote(cborToJson(number))}, not ${algorithms.join(' or ')}`,
    );
  const payload = cborBytes(message.payload, 'the payload of issuerAuth');
  const signature = signedCose(message, payload);
  const [signer] = signature.certificates();
  if (!signer) throw new FormatError("its issuerAuth has no x5chain with the signer's certificate");
  const mso = readMso(payload, budget);
  const elements = readElements(issuerSigned.get('nameSpaces'), budget);
  const claims = claimsOf(elements, { docType: mso.docType, iss: signer.subject });
  return {
    issuer: signer.subject,
    type: mso.docType,
    otherTypes: [],
    algorithm,
    claims,
    indexedClaims: claims,
    disclosures: elements,
    issuerAuth,
    signature,
    signer,
    mso,
  };
}

function readElements(nameSpaces: unknown, budget: CborBudget): MdocElement[] {
  const items = [...cborMap(nameSpaces ?? new Map(), 'nameSpaces')].flatMap(([key, list]) => {
    const namespace = cborText(key, 'a namespace');
    return cborArray(list, `the namespace ${quote(namespace)}`).map((item) => ({ namespace, item }));
  });
  if (items.length > MAX_MDOC_ELEMENTS)
    throw new FormatError(`it exceeds the limit of ${MAX_MDOC_ELEMENTS} elements`);
  return items.map(({ namespace, item }) => {
    const what = 'an item in nameSpaces';
    const fields = cborMap(decodeEmbeddedCbor(item, what, budget), what);
    const identifier = cborText(fields.get('elementIdentifier'), `elementIdentifier of ${what}`);
    cborBytes(fields.get('random'), `random of ${what}`);
    if (!fields.has('elementValue'))
      throw new FormatError(`the element ${quote(identifier)} has no elementValue`);
    return {
      location: [namespace, identifier],
      digestId: cborUint(fields.get('digestID'), `digestID of ${what}`),
      value: cborToJson(fields.get('elementValue')),
      item,
    };
  });
}

/** By namespace and element, so that a DCQL path indexes them. */
function claimsOf(elements: readonly MdocElement[], heading: JsonObject): JsonObject {
  const claims = { ...heading };
  for (const { location, value } of elements) {
    const [namespace, identifier] = location;
    if (Object.hasOwn(heading, namespace))
      throw new FormatError(`a namespace must not be named ${quote(namespace)}`);
    if (!Object.hasOwn(claims, namespace)) setMember(claims, namespace, {});
    const members = claims[namespace] as JsonObject;
    if (Object.hasOwn(members, identifier))
      throw new FormatError(`it has the element ${quote(location)} twice`);
    setMember(members, identifier, value);
  }
  return claims;
}

/** The signature covers only the MSO. This ties the elements and the signer's certificate to it. */
export function checkIssuerData({ mso, signer, disclosures }: Mdoc): void {
  const invalid = (reason: string): Refusal => new Refusal('credential_invalid', reason);
  for (const { location, digestId, item } of disclosures) {
    const digests = mso.valueDigests.get(location[0]);
    const signed: unknown = digests instanceof Map && digests.get(digestId);
    if (!Buffer.isBuffer(signed) || !signed.equals(hash(mso.digestAlgorithm, encodeCbor(item), 'buffer')))
      throw invalid(`the element ${quote(location)} does not match a digest that the issuer signed`);
  }
  // In whole seconds, as certificates have them.
  const signedAt = epochSeconds(mso.signed);
  if (signedAt < epochSeconds(signer.notBefore) || signedAt > epochSeconds(signer.notAfter))
    throw invalid(`it was signed at ${isoSeconds(mso.signed)}, when the signer's certificate was not valid`);
  if (signedAt > epochSeconds(mso.validFrom))
    throw invalid(`its validFrom is before the time at which it was signed, ${isoSeconds(mso.signed)}`);
}
