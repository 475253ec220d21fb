import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  type KeyObject,
  randomBytes,
} from 'node:crypto';
import { FormatError } from '@svc-trust/encoding';
import { sha256 } from './secrets';

/**
 * A value as it is stored: `plain.<JSON>`, or `v1.<key id>.<base64url of salt, ciphertext and tag>`.
 * The type parameter only remembers what is inside.
 */
export type Encrypted<Value> = string & { readonly encrypted: Value };

const PLAIN = 'plain.';
const SALT_BYTES = 24;
const TAG_BYTES = 16;
const IV = Buffer.alloc(12);

const derive = (key: KeyObject, label: Buffer | string): Buffer =>
  createHmac('sha256', key).update(label).digest();
const idOf = (key: KeyObject): string => derive(key, 'key id').toString('base64url', 0, 6);

/** So many characters of a stored value say which key it needs. */
export const KEY_PREFIX_LENGTH = 12;

/** Undefined for a value that is stored as it is. */
export const storageKeyIdOf = (stored: string): string | undefined =>
  stored.startsWith(PLAIN) ? undefined : stored.split('.', 2)[1];

export class MissingStorageKeyError extends Error {
  override readonly name = 'MissingStorageKeyError';
}

export function parseStorageKey(text: string): Buffer {
  if (/^[0-9a-f]{64}$/i.test(text)) return Buffer.from(text, 'hex');
  if (/^[\w+/-]{43}=?$/.test(text)) return Buffer.from(text, 'base64');
  throw new FormatError(
    'each key must be 32 bytes in base64 or hex; make one with `openssl rand -base64 32`',
  );
}

/**
 * Encrypts with AES-256-GCM. The first key encrypts, and each can decrypt; with no key, values are stored as they are.
 * Every value has a key of its own, derived from a random salt, so GCM's limit of 2^32 messages a key
 * is never in sight. `place` binds a value to its document and field: a copy elsewhere does not decrypt.
 */
export class StorageCipher {
  private readonly keys: Map<string, KeyObject>;

  constructor(keys: readonly Buffer[]) {
    this.keys = new Map(keys.map((bytes) => createSecretKey(bytes)).map((key) => [idOf(key), key]));
  }

  /** The first is that of the key that encrypts. */
  get keyIds(): string[] {
    return [...this.keys.keys()];
  }

  /**
   * Keyed hashes by which an encrypted text can be looked up, one for each key. Store the first, and search for all.
   * The last is that of a text which was stored with no key.
   */
  blindIndexes(text: string, field: string): string[] {
    const input = JSON.stringify([field, text]);
    const keyed = [...this.keys.values()].map((key) =>
      createHmac('sha256', derive(key, 'blind index')).update(input).digest('base64url'),
    );
    return [...keyed, sha256(input)];
  }

  encrypt<Value>(value: Value, place: string): Encrypted<Value> {
    const json = JSON.stringify(value);
    const [first] = this.keys;
    if (!first) return `${PLAIN}${json}` as Encrypted<Value>;
    const [id, key] = first;
    const salt = randomBytes(SALT_BYTES);
    const cipher = createCipheriv('aes-256-gcm', derive(key, salt), IV).setAAD(Buffer.from(place));
    const body = Buffer.concat([salt, cipher.update(json, 'utf8'), cipher.final(), cipher.getAuthTag()]);
    return `v1.${id}.${body.toString('base64url')}` as Encrypted<Value>;
  }

  decrypt<Value>(encrypted: Encrypted<Value>, place: string): Value {
    if (encrypted.startsWith(PLAIN)) return JSON.parse(encrypted.slice(PLAIN.length)) as Value;
    const [, id = '', encoded = ''] = encrypted.split('.');
    const key = this.keys.get(id);
    if (!key)
      throw new MissingStorageKeyError(
        `${place} was encrypted with the key "${id}", which DATA_ENCRYPTION_KEYS lacks`,
      );
    const body = Buffer.from(encoded, 'base64url');
    const decipher = createDecipheriv('aes-256-gcm', derive(key, body.subarray(0, SALT_BYTES)), IV, {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(place)).setAuthTag(body.subarray(-TAG_BYTES));
    const json = Buffer.concat([decipher.update(body.subarray(SALT_BYTES, -TAG_BYTES)), decipher.final()]);
    return JSON.parse(json.toString()) as Value;
  }
}
