// The service makes its own keys. Each is published for a whole period before it signs, and for one after, so a site
// that caches the JWKS never meets a key that it does not know.
import { generateKeyPair, type JsonWebKey } from 'node:crypto';
import { promisify } from 'node:util';
import { type Encrypted, randomToken, type StorageCipher } from '@svc-trust/crypto';
import {
  type EncryptedField,
  insertedUnlessPresent,
  openCollection,
  type StoredDocument,
} from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

export interface Keys {
  /** The first one signs. */
  jwks: JsonWebKey[];
  cookieKey: string;
}

/** Its `_id` is its number, so replicas that add the next key at once add one. */
interface StoredKey extends StoredDocument {
  /** Each key passes the cookie key on, so that a rotation ends no sign-in. */
  secrets: Encrypted<{ jwk: JsonWebKey; cookieKey: string }>;
  signsFrom: Date;
}

const placeOf = (id: string): string => `sign-in key ${id}`;

export const ENCRYPTED_KEY: EncryptedField = { collection: 'sign_in_keys', path: 'secrets', placeOf };

export class KeyStore {
  private constructor(
    private readonly collection: Collection<StoredKey>,
    private readonly cipher: StorageCipher,
    private readonly periodMs: number,
  ) {}

  static async open(db: Db, cipher: StorageCipher, periodSec: number): Promise<KeyStore> {
    return new KeyStore(await openCollection(db, ENCRYPTED_KEY.collection), cipher, periodSec * 1000);
  }

  /** Adds the next key if it is due, drops those that nothing needs, and returns the rest. */
  async current(): Promise<Keys> {
    for (;;) {
      const stored = (await this.collection.find().toArray()).sort(
        (one, other) => Number(other._id) - Number(one._id),
      );
      const [next, signing, former, ...spent] = stored;
      if (!next || !signing || next.signsFrom <= new Date()) {
        await this.addAfter(next);
        continue;
      }
      if (spent.length > 0) await this.collection.deleteMany({ _id: { $in: spent.map(({ _id }) => _id) } });
      const published = former ? [signing, next, former] : [signing, next];
      return {
        jwks: published.map((key) => this.secretsOf(key).jwk),
        cookieKey: this.secretsOf(signing).cookieKey,
      };
    }
  }

  private secretsOf({ _id, secrets }: StoredKey): { jwk: JsonWebKey; cookieKey: string } {
    return this.cipher.decrypt(secrets, placeOf(_id));
  }

  private async addAfter(last: StoredKey | undefined): Promise<void> {
    // RS256 is the one algorithm that every OpenID client must know.
    const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
    const _id = String(Number(last?._id ?? 0) + 1);
    const secrets = {
      jwk: privateKey.export({ format: 'jwk' }),
      cookieKey: last ? this.secretsOf(last).cookieKey : randomToken(),
    };
    await insertedUnlessPresent(
      this.collection.insertOne({
        _id,
        formatVersion: 1,
        secrets: this.cipher.encrypt(secrets, placeOf(_id)),
        signsFrom: new Date(Date.now() + (last ? this.periodMs : 0)),
      }),
    );
  }
}
