// What a page hands to navigator.credentials.get: OpenID4VP 1.0, appendix A, and ISO 18013-7, annex C.
import {
  type DcqlQuery,
  encodeDeviceRequest,
  encodeEncryptionInfo,
  isoTranscript,
} from '@svc-trust/credentials';
import type { DecryptionJwk } from '@svc-trust/crypto';
import { anyObject } from '@svc-trust/validation';
import {
  commonParameters,
  isEncrypted,
  offersIsoProtocol,
  PROFILES,
  type Verification,
  type VerificationRequest,
} from '@svc-trust/verifications';
import * as z from 'zod';
import type { Verifier } from '../verifier';
import { certifiedSigner, signRequest } from './sign-request';

export const ISO_PROTOCOL = 'org-iso-mdoc';

export const browserRequests = z
  .object({
    requests: z.array(
      z.object({
        protocol: z.enum(['openid4vp-v1-signed', 'openid4vp-v1-unsigned', ISO_PROTOCOL]),
        data: anyObject,
      }),
    ),
  })
  .meta({ id: 'BrowserRequests' });
type BrowserRequest = z.output<typeof browserRequests>['requests'][number];

export const openIdProtocolOf = ({ signing }: VerificationRequest): BrowserRequest['protocol'] =>
  signing ? 'openid4vp-v1-signed' : 'openid4vp-v1-unsigned';

export interface IsoSession {
  query: DcqlQuery;
  key: DecryptionJwk;
  encryptionInfo: string;
  transcript: Buffer;
}

/** Undefined unless the protocol is offered. It follows from the verification alone, so every replica has the same. */
export function isoSessionOf(
  { request, decryptionKey: key }: Verification,
  origin: string,
): IsoSession | undefined {
  const { dcqlQuery: query, nonce } = request;
  if (!key || !query || !offersIsoProtocol(request)) return undefined;
  const encryptionInfo = encodeEncryptionInfo(Buffer.from(nonce, 'base64url'), key);
  return { query, key, encryptionInfo, transcript: isoTranscript(encryptionInfo, origin) };
}

export async function buildBrowserRequests(
  verifier: Verifier,
  verification: Verification,
  origin: string,
): Promise<BrowserRequest[]> {
  const requests = [await openIdRequest(verifier, verification, origin)];
  const session = isoSessionOf(verification, origin);
  if (!session) return requests;
  const { x5c } = verification.request;
  const deviceRequest = await encodeDeviceRequest(
    session.query,
    session.transcript,
    x5c && certifiedSigner(verifier.identity, x5c),
  );
  return [
    ...requests,
    { protocol: ISO_PROTOCOL, data: { deviceRequest, encryptionInfo: session.encryptionInfo } },
  ];
}

async function openIdRequest(
  { clientMetadata, identity }: Verifier,
  verification: Verification,
  origin: string,
): Promise<BrowserRequest> {
  const { request } = verification;
  const protocol = openIdProtocolOf(request);
  const form = PROFILES[request.profile].clientMetadata;
  const parameters = {
    ...commonParameters(request),
    response_mode: isEncrypted(request) ? 'dc_api.jwt' : 'dc_api',
    client_metadata: clientMetadata.inlineFor(verification, form === 'whole file' ? 'formats only' : form),
  };
  if (!request.signing) return { protocol, data: parameters };
  // The protocol is that of OpenID4VP 1.0 under every profile, so a DID has its prefix.
  const clientId = request.clientId ?? `decentralized_identifier:${request.verifierDid}`;
  const signed = await signRequest(identity, verification, {
    ...parameters,
    client_id: clientId,
    expected_origins: [origin],
  });
  return { protocol, data: { request: signed } };
}
