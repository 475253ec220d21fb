import { FORMATS, type Presented } from '@svc-trust/credentials';
import { type Certificate, parseJwt, SIGNATURE_ALGORITHMS } from '@svc-trust/crypto';
import { FormatError } from '@svc-trust/encoding';
import { acceptIssuer, trustedCertificates } from '@svc-trust/trust';
import { checkCertifiedRequest } from '../presentation/read-request';
import { type Inspection, problemOf } from './inspection';

export interface CertificateTrust {
  trustedCertificates?: readonly Certificate[];
  isoProfile?: boolean;
  at: Date;
}

/** The verifier's own checks of a credential's path and signature, less the CRLs. */
export async function checkUnderCertificates(
  { issuer, type, signature, claims }: Presented,
  trust: CertificateTrust,
): Promise<void> {
  const { trustedCertificates: certificates = [], isoProfile, at } = trust;
  const anchors = certificates.map((certificate) => ({ certificate, isoProfile, checkRevocation: false }));
  await acceptIssuer(
    [trustedCertificates({ anchors, now: () => at })],
    { issuer, signature, claims, types: () => [type] },
    0,
  );
}

/** Adds whether an SD-JWT or a request object is signed under a trusted certificate. */
export async function checkTokenUnderCertificates(
  token: string,
  { kind, facts, problems }: Inspection,
  trust: CertificateTrust,
): Promise<void> {
  try {
    if (kind === 'request')
      await checkCertifiedRequest(parseJwt(token, 'it'), trust.trustedCertificates, trust.at);
    else if (token.includes('~'))
      await checkUnderCertificates(FORMATS['dc+sd-jwt'].read(token, SIGNATURE_ALGORITHMS), trust);
    else throw new FormatError('--trusted-certificate verifies only a credential or a request object');
    facts.Signature = 'holds, under a trusted certificate; no CRL is read';
  } catch (error) {
    facts.Signature = 'not confirmed';
    if (!problems.includes(problemOf(error))) problems.push(problemOf(error));
  }
}
