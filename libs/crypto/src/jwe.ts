import { createDecipheriv, createECDH, hash } from 'node:crypto';
import { inflateRawSync } from 'node:zlib';
import {
  decodeBase64url,
  decodeBase64urlJson,
  decodeUtf8,
  FormatError,
  isObject,
  type JsonObject,
  messageOf,
  parseJsonObject,
  quote,
  showBytes,
} from '@svc-trust/encoding';
import { CompactEncrypt } from 'jose';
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

export interface DecryptionOptions {
  maxInflatedBytes?: number;
  /** Learns by how much the content is larger than the JWE, before it is parsed. */
  onGrowth?: (bytes: number) => void;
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

/** Not jose: it refuses Google's sample wallet, whose apu and apv are both empty, and costs several times as much. The tests compare the two. */
export function decryptJson(
  jwe: string,
  key: DecryptionJwk,
  { maxInflatedBytes = MAX_INFLATED_BYTES, onGrowth }: DecryptionOptions = {},
): JsonObject {
  let plaintext: Buffer;
  try {
    plaintext = decrypt(jwe, key, maxInflatedBytes);
  } catch (error) {
    throw new FormatError(
      `the JWE cannot be decrypted (${messageOf(error)}); use ${KEY_AGREEMENT} to the key "${String(key.kid)}" ` +
        `with ${CONTENT_ENCRYPTIONS.join(' or ')}`,
    );
  }
  // Before the content is parsed, which is what takes memory.
  if (plaintext.length > jwe.length) onGrowth?.(plaintext.length - jwe.length);
  return parseJsonObject(decodeUtf8(plaintext, 'the content of the JWE'), 'the content of the JWE');
}

/** RFC 7516 section 5.2, for direct key agreement. */
function decrypt(jwe: string, key: DecryptionJwk, maxInflatedBytes: number): Buffer {
  const [encodedHeader = '', encryptedKey, ...rest] = jwe.split('.', 6);
  const [iv, ciphertext, tag, surplus] = rest.map((part) => decodeBase64url(part, 'a part'));
  if (!iv || !ciphertext || !tag || surplus) throw new FormatError('it needs five parts joined by dots');
  const header = readJweHeader(encodedHeader);
  const { alg, enc, zip } = header;
  if (alg !== KEY_AGREEMENT) throw new FormatError(`its alg is ${quote(alg)}`);
  if (enc !== 'A128GCM' && enc !== 'A256GCM') throw new FormatError(`its enc is ${quote(enc)}`);
  if (zip !== undefined && zip !== 'DEF') throw new FormatError(`its zip is ${quote(zip)}`);
  if ('crit' in header) throw new FormatError('it has a "crit" header');
  if (encryptedKey !== '') throw new FormatError('it must have no encrypted key');
  if (iv.length !== 12 || tag.length !== 16) throw new FormatError('its IV needs 12 bytes, and its tag 16');

  const bits = enc === 'A128GCM' ? 128 : 256;
  const decipher = createDecipheriv(`aes-${bits}-gcm`, agreeOnKey(header, key, bits), iv);
  decipher.setAAD(Buffer.from(encodedHeader)).setAuthTag(tag);
  const content = decipher.update(ciphertext);
  try {
    decipher.final();
  } catch {
    const isForAnother = header.kid !== undefined && header.kid !== key.kid;
    throw new FormatError(
      isForAnother
        ? `it is for the key ${quote(header.kid)}`
        : 'it was made for another key, or changed on its way',
    );
  }
  return zip ? inflate(content, maxInflatedBytes) : content;
}

function inflate(content: Buffer, maxOutputLength: number): Buffer {
  try {
    return inflateRawSync(content, { maxOutputLength });
  } catch (error) {
    throw new FormatError(
      (error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE'
        ? `it exceeds the limit of ${showBytes(maxOutputLength)} once inflated`
        : 'its zip is "DEF", but its content is not raw DEFLATE (RFC 1951), which has no zlib header',
    );
  }
}

function pointOf(epk: unknown): Buffer {
  const { kty, crv, x, y } = isObject(epk) ? epk : ({} as JsonObject);
  const halves = [x, y].map((half) => decodeBase64url(typeof half === 'string' ? half : '', 'its epk'));
  if (kty !== 'EC' || crv !== 'P-256' || halves.some(({ length }) => length !== 32))
    throw new FormatError('its epk is not a P-256 key');
  return Buffer.concat([Buffer.of(4), ...halves]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** RFC 7518 section 4.6. One round of its key derivation is enough for 256 bits. */
function agreeOnKey({ epk, enc, apu = '', apv = '' }: JsonObject, key: DecryptionJwk, bits: number): Buffer {
  if (typeof apu !== 'string' || typeof apv !== 'string')
    throw new FormatError('its apu and apv must be strings');
  const agreement = createECDH('prime256v1');
  agreement.setPrivateKey(key.d, 'base64url');
  // It refuses a point that is not on the curve.
  const secret = agreement.computeSecret(pointOf(epk));
  const context = [
    Buffer.from(String(enc)),
    decodeBase64url(apu, 'its apu'),
    decodeBase64url(apv, 'its apv'),
  ];
  const input = [uint32(1), secret, ...context.flatMap((part) => [uint32(part.length), part]), uint32(bits)];
  return hash('sha256', Buffer.concat(input), 'buffer').subarray(0, bits / 8);
}
