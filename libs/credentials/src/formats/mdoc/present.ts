import { signCose, type Signer } from '@svc-trust/crypto';
import { embedCbor } from '@svc-trust/encoding';
import { deviceAuthenticationBytes } from './device-auth';
import { encodeDeviceResponse } from './device-response';
import type { Mdoc, MdocElement } from './issuer-signed';

/** A DeviceResponse in base64url that discloses these elements and nothing else. */
export async function presentMdoc(
  { type: docType, issuerAuth }: Mdoc,
  elements: readonly MdocElement[],
  transcript: Buffer,
  device: Signer,
): Promise<string> {
  const nameSpaces = new Map<string, unknown[]>();
  for (const { location, item } of elements)
    nameSpaces.set(location[0], [...(nameSpaces.get(location[0]) ?? []), item]);
  const ownElements = embedCbor({});
  const payload = deviceAuthenticationBytes(transcript, docType, ownElements);
  const deviceAuth = { deviceSignature: await signCose(payload, device, { detached: true }) };
  const issuerSigned = { nameSpaces: nameSpaces.size > 0 ? nameSpaces : undefined, issuerAuth };
  const document = { docType, issuerSigned, deviceSigned: { nameSpaces: ownElements, deviceAuth } };
  return encodeDeviceResponse([document]).toString('base64url');
}
