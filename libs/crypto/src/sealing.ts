import { createCipheriv, createDecipheriv, createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import { FormatError } from '@svc-trust/encoding';
import { takeRandomBytes } from './secrets';

/**
 * A value as it is stored: `plain.<JSON>`, or `v1.<key id>.<base64url of salt, ciphertext and tag>`.
 * The type parameter only remembers what is inside.
 */
export type Sealed<Value> = string & { readonly sealed: Value };

const PLAIN = 'plain.';
const SALT_BYTES = 24;
const TAG_BYTES = 16;
const IV = Buffer.alloc(12);

const derive = (key: KeyObject, label: Buffer | string): Buffer =>
  createHmac('sha256', key).update(label).digest();
const idOf = (key: KeyObject): string => derive(key, 'key id').toString('base64url', 0, 6);

export function parseSealingKey(text: string): Buffer {
  if (/^[0-9a-f]{64}$/i.test(text)) return Buffer.from(text, 'hex');
  if (/^[\w+/-]{43}=?$/.test(text)) return Buffer.from(text, 'base64');
  throw new FormatError(
    'each key must be 32 bytes in base64 or hex; make one with `openssl rand -base64 32`',
  );
}

/**
 * Seals with AES-256-GCM. The first key seals and all open; with no key, values are stored as they are.
 * Every value has a key of its own, derived from a random salt, so GCM's limit of 2^32 messages a key
 * is never in sight. `place` binds a value to its document and field: a copy elsewhere does not open.
 */
export class Sealer {
  private readonly keys: Map<string, KeyObject>;

  constructor(keys: readonly Buffer[]) {
    this.keys = new Map(keys.map((bytes) => createSecretKey(bytes)).map((key) => [idOf(key), key]));
  }

  seal<Value>(value: Value, place: string): Sealed<Value> {
    const json = JSON.stringify(value);
    const [first] = this.keys;
    if (!first) return `${PLAIN}${json}` as Sealed<Value>;
    const [id, key] = first;
    const salt = takeRandomBytes(SALT_BYTES);
    const cipher = createCipheriv('aes-256-gcm', derive(key, salt), IV).setAAD(Buffer.from(place));
    const body = Buffer.concat([salt, cipher.update(json, 'utf8'), cipher.final(), cipher.getAuthTag()]);
    return `v1.${id}.${body.toString('base64url')}` as Sealed<Value>;
  }

  open<Value>(sealed: Sealed<Value>, place: string): Value {
    if (sealed.startsWith(PLAIN)) return JSON.parse(sealed.slice(PLAIN.length)) as Value;
    const [, id = '', encoded = ''] = sealed.split('.');
    const key = this.keys.get(id);
    if (!key) throw new Error(`${place} was sealed with the key "${id}", which DATA_ENCRYPTION_KEYS lacks`);
    const body = Buffer.from(encoded, 'base64url');
    const decipher = createDecipheriv('aes-256-gcm', derive(key, body.subarray(0, SALT_BYTES)), IV, {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(place)).setAuthTag(body.subarray(-TAG_BYTES));
    const json = Buffer.concat([decipher.update(body.subarray(SALT_BYTES, -TAG_BYTES)), decipher.final()]);
    return JSON.parse(json.toString()) as Value;
  }
}
