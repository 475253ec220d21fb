import {
  decodeMdocText,
  type PresentedMdoc,
  presentedMdoc,
  readDocument,
  readDocuments,
  readIssuerSigned,
  refuseAs,
} from '@svc-trust/credentials';
import { type DecryptionJwk, isoSeconds, SIGNATURE_ALGORITHMS } from '@svc-trust/crypto';
import { cborBudget, cborToJson, decodeCbor, FormatError } from '@svc-trust/encoding';
import { type CertificateTrust, checkUnderCertificates } from './check-certificates';
import { clockAt, type Inspection, problemOf } from './inspection';

export interface MdocOptions extends CertificateTrust {
  sessionTranscript?: Buffer;
  /** The verifier's key of that session, which a deviceMac needs. */
  readerKey?: DecryptionJwk;
}

/** An mdoc is a CBOR map, whose first byte shows in base64, base64url and hex alike. */
export const looksLikeMdoc = (text: string): boolean =>
  /^([o-v][\w+/-]{20,}={0,2}|[ab][0-9a-f]{40,})$/i.test(text);

/**
 * Takes a DeviceResponse or an IssuerSigned. Given nothing to trust, it checks what the mdoc shows by itself. Given a
 * certificate or a transcript, it verifies, and all that it then cannot check is a problem.
 */
export async function inspectMdoc(text: string, options: MdocOptions): Promise<Inspection[]> {
  try {
    const { documents, isPresented } = refuseAs('malformed_credential', () => read(text));
    return await Promise.all(documents.map((document) => inspectDocument(document, isPresented, options)));
  } catch (error) {
    return [{ kind: 'mdoc', facts: {}, problems: [problemOf(error)], decoded: {} }];
  }
}

function read(text: string): { documents: PresentedMdoc[]; isPresented: boolean } {
  const isHex = /^([0-9a-f]{2})+$/i.test(text);
  const bytes = isHex
    ? Buffer.from(text, 'hex')
    : decodeMdocText(text.replaceAll('+', '-').replaceAll('/', '_'), 'it');
  const whole = decodeCbor(bytes, 'it');
  if (whole instanceof Map && whole.has('issuerAuth'))
    return { documents: [presentedMdoc(readIssuerSigned(whole, SIGNATURE_ALGORITHMS))], isPresented: false };
  const budget = cborBudget();
  const documents = readDocuments(bytes, budget).map((document) =>
    readDocument(document, SIGNATURE_ALGORITHMS, budget),
  );
  if (documents.length === 0) throw new FormatError('the DeviceResponse holds no document');
  return { documents, isPresented: true };
}

async function inspectDocument(
  mdoc: PresentedMdoc,
  isPresented: boolean,
  options: MdocOptions,
): Promise<Inspection> {
  const { signer, deviceSigned } = mdoc;
  const { trustedCertificates, sessionTranscript, readerKey, at } = options;
  const { facts, problems, ...inspection } = explain(mdoc);
  const passes = async (check: () => unknown): Promise<boolean> => {
    try {
      await check();
      return true;
    } catch (error) {
      problems.push(problemOf(error));
      return false;
    }
  };
  const clock = clockAt(at);

  const isSigned = await passes(() =>
    checkUnderCertificates(mdoc, { ...options, trustedCertificates: trustedCertificates ?? [signer] }),
  );
  if (!isSigned) facts.Signature = 'not confirmed';
  else if (trustedCertificates) facts.Signature = 'holds, under a trusted certificate; no CRL is read';
  else facts.Signature = 'matches its own certificate; --trusted-certificate checks whose that is';
  await passes(() => mdoc.checkContent?.());
  await passes(() => mdoc.checkValidity(clock));

  if (sessionTranscript) {
    if (!trustedCertificates)
      problems.push('issuer_not_accepted: no certificate is trusted; give --trusted-certificate');
    const policy = {
      required: true,
      audience: '',
      nonce: '',
      algorithms: SIGNATURE_ALGORITHMS,
      sessionTranscript: () => sessionTranscript,
      readerKey,
    };
    const holds = await passes(() => mdoc.checkDevice(policy));
    facts.Holder = `${deviceSigned?.kind ?? 'no proof'}, ${holds ? 'which holds for this transcript' : 'not confirmed'}`;
  } else if (isPresented && trustedCertificates) {
    problems.push(
      "holder_binding_mismatch: the holder's proof cannot be checked without --session-transcript",
    );
  }
  return { ...inspection, facts, problems };
}

function explain(mdoc: PresentedMdoc): Inspection {
  const { mso, signer, deviceSigned, disclosures } = mdoc;
  const status = mso.status instanceof Map ? [...mso.status.keys()].join(' and ') : undefined;
  const validityInfo = {
    signed: isoSeconds(mso.signed),
    validFrom: isoSeconds(mso.validFrom),
    validUntil: isoSeconds(mso.validUntil),
  };
  return {
    kind: 'mdoc',
    facts: {
      Type: mdoc.type,
      Issuer: signer.subject,
      Certificate: `from ${signer.issuer}, valid from ${isoSeconds(signer.notBefore)} until ${isoSeconds(signer.notAfter)}`,
      Issued: validityInfo.signed,
      'Valid from': validityInfo.validFrom,
      'Valid until': validityInfo.validUntil,
      Status:
        status === undefined ? 'none, so it cannot be revoked' : `in a ${status}, which is not read here`,
      Disclosed:
        disclosures
          .map(({ location }) => location[1])
          .sort()
          .join(', ') || 'nothing',
      Holder: deviceSigned
        ? `${deviceSigned.kind}, not checked; --session-transcript checks it`
        : 'no proof, as in an mdoc that is not presented',
    },
    problems: [],
    decoded: { claims: mdoc.claims, validityInfo, status: mso.status && cborToJson(mso.status) },
  };
}
