import { FormatError, quote } from '@svc-trust/encoding';
import { LRUCache } from 'lru-cache';
import { CertificateChainValidationEngine, type NameConstraints } from 'pkijs';
import { algorithmsFor, USABLE_KEYS } from '../algorithms';
import { isoSeconds } from '../time';
import { type Certificate, isIssuedBy, toPkijs } from './certificate';
import { EXTENSIONS } from './extensions';
import { ACCEPTED_SIGNATURE_ALGORITHMS } from './signatures';

/** Leaf first. The last is the trusted certificate, which may be the leaf itself. */
export type CertificatePath = readonly [Certificate, ...Certificate[]];

// pkijs takes 5 ms for a path, and a link costs a signature check. Only the times can change, and they are not kept.
const links = new LRUCache<string, boolean>({ max: 5000 });
const validPaths = new LRUCache<string, true>({ max: 1000 });

function isLink(certificate: Certificate, issuer: Certificate): boolean {
  if (certificate.issuer.toLowerCase() !== issuer.subject.toLowerCase()) return false;
  const key = certificate.hash + issuer.hash;
  const isIssued = links.get(key) ?? isIssuedBy(certificate, issuer);
  links.set(key, isIssued);
  return isIssued;
}

/** The signatures that lead from the chain's leaf to the anchor, if they do. Nothing else is checked yet. */
export function findPath(
  [leaf, ...others]: readonly Certificate[],
  anchor: Certificate,
): CertificatePath | undefined {
  if (!leaf) return undefined;
  if (leaf.hash === anchor.hash) return [anchor];
  if (isLink(leaf, anchor)) return [leaf, anchor];
  // Each certificate is used once, so authorities that have signed each other make no loop.
  for (const issuer of others.filter((other) => isLink(leaf, other))) {
    const rest = findPath([issuer, ...others.filter((other) => other !== issuer)], anchor);
    if (rest) return [leaf, ...rest];
  }
  return undefined;
}

export const certificateName = ({ subject }: Certificate): string => `the certificate ${quote(subject)}`;

export function checkCertificateTime(certificate: Certificate, at: Date): void {
  const { notBefore, notAfter } = certificate;
  if (at > notAfter)
    throw new FormatError(`${certificateName(certificate)} expired at ${isoSeconds(notAfter)}`);
  if (at < notBefore)
    throw new FormatError(`${certificateName(certificate)} is not valid before ${isoSeconds(notBefore)}`);
}

/** RFC 5280 section 6 for what `findPath` gave, less revocation. Throws a FormatError that says what is wrong. */
export async function validatePath(path: CertificatePath, at: Date): Promise<void> {
  for (const certificate of path) checkCertificateTime(certificate, at);
  const key = path.map(({ hash }) => hash).join();
  if (validPaths.has(key)) return;
  checkWhatPkijsOmits(path);
  // pkijs adds up the names that the authorities permit, so each one's constraints get a run of their own.
  const [leaf, ...authorities] = path;
  for (const [index, { extensionIds }] of authorities.entries()) {
    if (index === authorities.length - 1 || extensionIds.includes(EXTENSIONS.nameConstraints))
      await runPkijs([leaf, ...authorities.slice(0, index + 1)], at);
  }
  validPaths.set(key, true);
}

function checkWhatPkijsOmits(path: CertificatePath): void {
  for (const [index, certificate] of path.entries()) {
    const fault = (reason: string): FormatError =>
      new FormatError(`${certificateName(certificate)} ${reason}`);
    const { publicKey, signatureAlgorithm, unknownCritical, maxPathLength = Infinity } = certificate;
    if (algorithmsFor(publicKey).length === 0) throw fault(`has a key that is not ${USABLE_KEYS}`);
    if (index < path.length - 1 && !ACCEPTED_SIGNATURE_ALGORITHMS.has(signatureAlgorithm))
      throw fault(`is signed with the algorithm ${signatureAlgorithm}, which is weak or unknown`);
    if (unknownCritical.length > 0)
      throw fault(`has the unknown critical extension ${unknownCritical.join(', ')}`);
    const between = path.slice(1, index).filter(({ subject, issuer }) => subject !== issuer);
    if (between.length > maxPathLength)
      throw fault(`allows ${maxPathLength} authorities below it, not ${between.length}`);
  }
}

/** Of the name constraints, only those of the path's last certificate count. */
async function runPkijs(path: CertificatePath, at: Date): Promise<void> {
  const certs = path.map(toPkijs);
  const anchor = certs.at(-1);
  const ownConstraints = anchor?.extensions?.find(({ extnID }) => extnID === EXTENSIONS.nameConstraints)
    ?.parsedValue as NameConstraints | undefined;
  for (const certificate of certs)
    certificate.extensions = certificate.extensions?.filter(
      ({ extnID }) => extnID !== EXTENSIONS.nameConstraints,
    );
  const engine = new CertificateChainValidationEngine({
    trustedCerts: certs.slice(-1),
    // It takes the last for the leaf.
    certs: certs.slice(0, -1).reverse(),
    checkDate: at,
    // `findPath` has checked the signatures on node:crypto, which also knows the brainpool curves.
    findIssuer: (certificate) => Promise.resolve(certs.slice(certs.indexOf(certificate) + 1).slice(0, 1)),
  });
  const { result, resultMessage } = await engine.verify({
    initialPermittedSubtreesSet: ownConstraints?.permittedSubtrees,
    initialExcludedSubtreesSet: ownConstraints?.excludedSubtrees,
  });
  if (!result)
    throw new FormatError(`the path of ${certificateName(path[0])} is not valid: ${resultMessage}`);
}
