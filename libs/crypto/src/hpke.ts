import { FormatError } from '@svc-trust/encoding';
import { AEAD_AES_128_GCM, CipherSuite, KDF_HKDF_SHA256, KEM_DHKEM_P256_HKDF_SHA256 } from 'hpke';
import type { DecryptionJwk } from './jwe';

export interface HpkeMessage {
  enc: Buffer;
  cipherText: Buffer;
}

/** RFC 9180 in base mode, with the one suite of ISO 18013-7 Annex C. */
export async function decryptHpke(
  { enc, cipherText }: HpkeMessage,
  key: DecryptionJwk,
  info: Buffer,
): Promise<Buffer> {
  const suite = new CipherSuite(KEM_DHKEM_P256_HKDF_SHA256, KDF_HKDF_SHA256, AEAD_AES_128_GCM);
  // Extractable, because on Node 20 the library has no other way to the public half.
  const privateKey = await suite.DeserializePrivateKey(Buffer.from(key.d, 'base64url'), true);
  try {
    return Buffer.from(await suite.Open(privateKey, enc, cipherText, { info }));
  } catch {
    throw new FormatError(
      'it cannot be decrypted: it was made for another origin or request, or changed on its way',
    );
  }
}
