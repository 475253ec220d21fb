import { createECDH } from 'node:crypto';
import { compactDecrypt, CompactEncrypt } from 'jose';
import { decodeBase64urlJson } from './encoding/base64url';
import { isObject, type JsonObject, parseJsonObject } from './encoding/json';
import { decodeText } from './encoding/text';
import { FormatError, messageOf } from './errors';
import { randomToken } from './secrets';

export const KEY_AGREEMENT = 'ECDH-ES';
export const CONTENT_ENCRYPTIONS = ['A128GCM', 'A256GCM'] as const;
const MAX_INFLATED_BYTES = 1024 * 1024;

export type EncryptionJwk = { kty: 'EC'; crv: 'P-256'; x: string; y: string; kid?: string };
export type DecryptionJwk = EncryptionJwk & { d: string };

export interface JweRecipient {
  jwk: EncryptionJwk;
  enc: (typeof CONTENT_ENCRYPTIONS)[number];
  zip?: 'DEF';
}

export function generateDecryptionKey(): DecryptionJwk {
  const pair = createECDH('prime256v1');
  const point = pair.generateKeys();
  return {
    kty: 'EC',
    crv: 'P-256',
    x: point.subarray(1, 33).toString('base64url'),
    y: point.subarray(33).toString('base64url'),
    // The scalar comes without leading zeros; a JWK needs its full width.
    d: Buffer.from(pair.getPrivateKey('hex').padStart(64, '0'), 'hex').toString('base64url'),
    kid: randomToken(12),
  };
}

export function publishEncryptionKey({ kty, crv, x, y, kid }: EncryptionJwk): EncryptionJwk & JsonObject {
  return { kty, crv, x, y, kid, use: 'enc', alg: KEY_AGREEMENT };
}

export function encryptJson(value: JsonObject, { jwk, enc, zip }: JweRecipient): Promise<string> {
  const { kty, crv, x, y, kid } = jwk;
  return new CompactEncrypt(Buffer.from(JSON.stringify(value)))
    .setProtectedHeader({ alg: KEY_AGREEMENT, enc, ...(kid && { kid }), ...(zip && { zip }) })
    .encrypt({ kty, crv, x, y });
}

export function readJweHeader(jwe: string): JsonObject {
  const header = decodeBase64urlJson(jwe.split('.', 1)[0] ?? '', 'the JWE header');
  if (!isObject(header)) throw new FormatError('the JWE header must be a JSON object');
  return header;
}

export async function decryptJson(jwe: string, key: DecryptionJwk): Promise<JsonObject> {
  const { plaintext } = await compactDecrypt(jwe, key, {
    keyManagementAlgorithms: [KEY_AGREEMENT],
    contentEncryptionAlgorithms: [...CONTENT_ENCRYPTIONS],
    maxDecompressedLength: MAX_INFLATED_BYTES,
  }).catch((error: unknown) => {
    throw new FormatError(
      `the JWE cannot be decrypted (${messageOf(error)}); use ${KEY_AGREEMENT} to the key "${String(key.kid)}" ` +
        `with ${CONTENT_ENCRYPTIONS.join(' or ')}, within the limit of 1 MiB once inflated`,
    );
  });
  return parseJsonObject(decodeText(plaintext, 'the content of the JWE'), 'the content of the JWE');
}
