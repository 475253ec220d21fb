// What an mdoc's proof covers, so that it is of no use to another verifier, page or request.
import { hash } from 'node:crypto';
import { type EncryptionJwk, jwkThumbprint } from '@svc-trust/crypto';
import { encodeCbor } from '@svc-trust/encoding';

function transcriptOf(handover: string, info: unknown[]): Buffer {
  return encodeCbor([null, null, [handover, hash('sha256', encodeCbor(info), 'buffer')]]);
}

const thumbprintOf = (key: EncryptionJwk | undefined): Buffer | null =>
  key ? Buffer.from(jwkThumbprint(key), 'base64url') : null;

interface Session {
  nonce: string;
  /** The verifier's, if the response is encrypted. */
  encryptionKey: EncryptionJwk | undefined;
}

/** OpenID4VP 1.0, appendix B.2.6.1. */
export function redirectTranscript(session: Session & { clientId: string; responseUri: string }): Buffer {
  const { clientId, nonce, encryptionKey, responseUri } = session;
  return transcriptOf('OpenID4VPHandover', [clientId, nonce, thumbprintOf(encryptionKey), responseUri]);
}

/** OpenID4VP 1.0, appendix B.2.6.2. */
export function browserTranscript({ origin, nonce, encryptionKey }: Session & { origin: string }): Buffer {
  return transcriptOf('OpenID4VPDCAPIHandover', [origin, nonce, thumbprintOf(encryptionKey)]);
}

/** ISO 18013-7, annex C. `encryptionInfo` is the base64url text that was sent. */
export function isoTranscript(encryptionInfo: string, origin: string): Buffer {
  return transcriptOf('dcapi', [encryptionInfo, origin]);
}
