import assert from 'node:assert';
import type { SignatureAlgorithm } from '@svc-trust/crypto';
import {
  cborBudget,
  type CborBudget,
  type CborMap,
  cborText,
  type JsonObject,
  quote,
} from '@svc-trust/encoding';
import { checkValidity } from '../../credential/validity';
import { Refusal, refuseAs } from '../../errors';
import type { Binding, BindingPolicy, CredentialFormat, Presented } from '../format';
import { checkDeviceAuth, type DeviceSigned, readDeviceSigned } from './device-auth';
import { decodeMdocText, readDocuments } from './device-response';
import { issueMdoc } from './issue';
import { checkIssuerData, type Mdoc, readIssuerSigned } from './issuer-signed';
import { readMsoStatus } from './status';

export interface PresentedMdoc extends Presented, Omit<Mdoc, keyof Presented> {
  readonly deviceSigned: DeviceSigned | undefined;
  /** As `checkBinding`. An mdoc holds its device's key, so nothing is fetched. */
  checkDevice(policy: BindingPolicy): Binding;
}

export const mdoc: CredentialFormat = {
  read: (presentation, algorithms) =>
    refuseAs('malformed_credential', () => {
      if (typeof presentation !== 'string' || presentation.includes('~'))
        throw new Refusal('malformed_credential', 'it is not a DeviceResponse in base64url');
      const budget = cborBudget();
      const documents = readDocuments(decodeMdocText(presentation, 'the DeviceResponse'), budget);
      const [document] = documents;
      if (document && documents.length === 1) return readDocument(document, algorithms, budget);
      throw new Refusal(
        'invalid_presentation_submission',
        `the DeviceResponse holds ${documents.length} documents, not one`,
      );
    }),

  issue({ type, disclosable, validity: { iat, nbf = 0, exp }, holder, status }, by) {
    assert('chain' in by && iat && exp, 'an mdoc needs a certificate and its times');
    const [signed, validFrom, validUntil] = [iat, Math.max(iat, nbf), exp].map(
      (time) => new Date(time * 1000),
    ) as [Date, Date, Date];
    return issueMdoc(
      {
        docType: type,
        nameSpaces: disclosable as Record<string, JsonObject>,
        deviceKey: holder.jwk,
        signed,
        validFrom,
        validUntil,
        status: status && { status_list: { idx: status.idx, uri: status.uri } },
      },
      by,
    );
  },
};

/** One of a DeviceResponse's documents. */
export function readDocument(
  document: CborMap,
  algorithms: readonly SignatureAlgorithm[],
  budget: CborBudget,
): PresentedMdoc {
  const docType = cborText(document.get('docType'), "the document's docType");
  const credential = readIssuerSigned(document.get('issuerSigned'), algorithms, budget);
  const deviceSigned = document.has('deviceSigned')
    ? readDeviceSigned(document.get('deviceSigned'), budget)
    : undefined;
  if (docType === credential.type) return presentedMdoc(credential, deviceSigned);
  throw new Refusal(
    'invalid_presentation_submission',
    `the document has the docType ${quote(docType)}, but its issuer signed ${quote(credential.type)}`,
  );
}

export function presentedMdoc(credential: Mdoc, deviceSigned?: DeviceSigned): PresentedMdoc {
  const { mso, claims, type, issuer } = credential;
  const validity = { nbf: mso.validFrom.getTime() / 1000, exp: mso.validUntil.getTime() / 1000 };
  const checkDevice = (policy: BindingPolicy): Binding => {
    if (deviceSigned)
      return refuseAs('holder_binding_mismatch', () => checkDeviceAuth(deviceSigned, mso, policy));
    if (policy.required)
      throw new Refusal('holder_binding_mismatch', 'it has no deviceSigned, which is required');
    return {};
  };
  return {
    ...credential,
    deviceSigned,
    result: claims,
    heading: { docType: type, iss: issuer },
    checkContent: () => checkIssuerData(credential),
    checkValidity: (clock) => checkValidity(validity, 'it', clock, { nbf: 'validFrom', exp: 'validUntil' }),
    statusReferences: () => refuseAs('unresolvable_status_list', () => readMsoStatus(mso.status)),
    checkDevice,
    checkBinding: (policy) => Promise.resolve(policy).then(checkDevice),
  };
}
