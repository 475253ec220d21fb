import { type Authority, Refusal, refuseAs, type Signed, type TrustedIssuer } from '@svc-trust/credentials';
import {
  type Certificate,
  certificateName,
  type CertificatePath,
  findPath,
  validatePath,
} from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';
import type { ClaimedIssuer, TrustSource } from '../trust-source';
import { CertificateRevoked, type RevocationChecker } from './revocation-checker';
import { checkIsoProfile, checkMaySign } from './signer-profile';

/** A root, an intermediate or a signer that is trusted, and for what. */
export interface CertificateAnchor {
  certificate: Certificate;
  /** Without them, any. */
  credentialTypes?: readonly string[];
  isoProfile?: boolean;
  checkRevocation: boolean;
  /** Further anchors for status lists, which a trusted list names for the same party. */
  statusAnchors?: readonly Certificate[];
  /** The names of its trusted list, for `etsi_tl`. */
  listedIn?: readonly string[];
}

export interface CertificateSourceOptions {
  anchors: readonly CertificateAnchor[];
  /** Why there may be fewer anchors than the verification names. */
  unusableLists?: readonly string[];
  now: () => Date;
  /** Without it, no CRL is read. */
  revocations?: Pick<RevocationChecker, 'check'>;
}

interface AnchoredPath {
  anchor: CertificateAnchor;
  path: CertificatePath;
}

const notAccepted = (reason: string): Refusal => new Refusal('issuer_not_accepted', reason);

/** Trusts a credential whose certificates lead to an anchor for its type. */
export function trustedCertificates(options: CertificateSourceOptions): TrustSource {
  return {
    trusts: 'certificate',
    async accept(claimed) {
      const chain = refuseAs('malformed_credential', () => claimed.signature.certificates());
      const [signer] = chain;
      if (!signer) throw notAccepted('it has no certificate (x5c) that could be trusted');
      const candidates = options.anchors.flatMap((anchor) => {
        const path = findPath(chain, anchor.certificate);
        return path ? { anchor, path } : [];
      });
      const [first, ...others] = await passing(candidates, (candidate) =>
        checkIssuing(candidate, claimed, options),
      );
      if (first) return certifiedIssuer([first, ...others], claimed.signature, options);
      const reason = `${certificateName(signer)}, issued by ${quote(signer.issuer)}, leads to no trusted certificate`;
      throw notAccepted([reason, ...(options.unusableLists ?? [])].join('; '));
    },
  };
}

/** Those that pass. If there were some and none does, the first refusal is thrown. */
async function passing(
  candidates: AnchoredPath[],
  check: (candidate: AnchoredPath) => Promise<void>,
): Promise<AnchoredPath[]> {
  const passed: AnchoredPath[] = [];
  let refusal: Refusal | undefined;
  for (const candidate of candidates) {
    try {
      await check(candidate);
      passed.push(candidate);
    } catch (error) {
      // A shorter path to another anchor would only have missed that CRL.
      if (error instanceof CertificateRevoked) throw error;
      if (!(error instanceof Refusal || error instanceof FormatError)) throw error;
      refusal ??= error instanceof Refusal ? error : notAccepted(error.message);
    }
  }
  if (refusal && passed.length === 0) throw refusal;
  return passed;
}

async function checkIssuing(
  candidate: AnchoredPath,
  { types, claims }: ClaimedIssuer,
  options: CertificateSourceOptions,
): Promise<void> {
  const { certificate, credentialTypes: allowed, isoProfile } = candidate.anchor;
  const other = allowed && types().find((type) => !allowed.includes(type));
  if (other !== undefined)
    throw notAccepted(
      `${certificateName(certificate)} is trusted for ${quote(allowed)}, not for ${quote(other)}`,
    );
  if (isoProfile) checkIsoProfile(candidate.path, claims);
  await checkSigner(candidate, options);
}

/** The CRLs come last, so that only an address which a trusted authority has signed is ever called. */
async function checkSigner(
  { anchor, path }: AnchoredPath,
  { now, revocations }: CertificateSourceOptions,
): Promise<void> {
  await validatePath(path, now());
  checkMaySign(path);
  if (anchor.checkRevocation) await revocations?.check(path);
}

function certifiedIssuer(
  accepted: readonly [AnchoredPath, ...AnchoredPath[]],
  credential: Signed,
  options: CertificateSourceOptions,
): TrustedIssuer {
  const [own] = accepted[0].path;
  /** A status list may have a signer of its own, under the same anchor. */
  const signerOf = async (signed: Signed): Promise<Certificate> => {
    const chain = signed === credential ? [] : signed.certificates();
    const [signer = own] = chain;
    if (signer.hash === own.hash) return own;
    const candidates = accepted.flatMap(({ anchor }) =>
      [anchor.certificate, ...(anchor.statusAnchors ?? [])].flatMap((certificate) => {
        const path = findPath(chain, certificate);
        return path ? { anchor, path } : [];
      }),
    );
    if ((await passing(candidates, (candidate) => checkSigner(candidate, options))).length > 0) return signer;
    throw notAccepted(
      `${certificateName(signer)} is not under the certificate by which the credential is trusted`,
    );
  };
  return {
    certifiedName: certifiedName(accepted[0]),
    authorities: accepted.flatMap(authoritiesOf),
    async checkSignature(signed) {
      const signer = await signerOf(signed);
      if (signed.isSignedBy(signer.publicKey)) return;
      const hint = signed.hint?.(signer.publicKey) ?? '';
      throw new Refusal(
        'credential_invalid',
        `its signature does not match ${certificateName(signer)}${hint}`,
      );
    },
  };
}

/** The signer counts by its organisation, where it has one, so that the name outlasts each of its certificates. */
function certifiedName({ anchor, path: [{ country = '', organisation, subject }] }: AnchoredPath): string {
  const parts = [anchor.certificate.subject, ...(organisation ? [country, organisation] : [subject])];
  return `x509:${parts.map(encodeURIComponent).join(':')}`;
}

/** From the validated path, not from the chain as it was sent, to which a holder could add any certificate. */
function authoritiesOf({ anchor, path }: AnchoredPath): Authority[] {
  const keyIds = [
    ...path.map(({ authorityKeyId }) => authorityKeyId),
    ...path.slice(1).map(({ keyId }) => keyId),
    anchor.certificate.keyId,
  ];
  return [
    ...keyIds.flatMap((value) => (value === undefined ? [] : { type: 'aki' as const, value })),
    ...(anchor.listedIn ?? []).map((value) => ({ type: 'etsi_tl' as const, value })),
  ];
}
