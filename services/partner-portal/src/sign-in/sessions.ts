import { type Encrypted, randomToken, sha256 } from '@svc-trust/crypto';
import type { ServiceContext } from '@svc-trust/service';
import { type EncryptedField, openCollection, type StoredDocument } from '@svc-trust/stores';
import { parse as parseCookies } from 'cookie';
import type { CookieOptions, Request, Response } from 'express';
import type { Collection, Db } from 'mongodb';
import type { Config } from '../config';

export interface Person {
  /** The hash of the provider's issuer and subject. */
  id: string;
  subject: string;
  name: string;
  email: string;
  isOperator: boolean;
}

/** What each of the portal's cookies stands for. */
interface Contents {
  session: { person: Person; csrfToken: string };
  'sign-in': { state: string; nonce: string; codeVerifier: string; returnTo: string };
}

export type Session = Contents['session'];

/** Its `_id` is the hash of the cookie's kind and value. */
interface StoredSession extends StoredDocument {
  content: Encrypted<unknown>;
  expiresAt: Date;
}

const placeOf = (id: string): string => `session ${id}`;
export const ENCRYPTED_SESSION: EncryptedField = {
  collection: 'portal_sessions',
  path: 'content',
  placeOf,
  isDisposable: true,
};

/** Sessions live in MongoDB, so any replica serves them. A cookie holds nothing but a random token. */
export class Sessions {
  private readonly cookie: CookieOptions;

  private constructor(
    private readonly collection: Collection<StoredSession>,
    private readonly context: Pick<ServiceContext<Config>, 'settings' | 'cipher'>,
  ) {
    // Lax, because the browser comes back from the provider's site.
    this.cookie = {
      httpOnly: true,
      sameSite: 'lax',
      path: '/',
      secure: context.settings.EXTERNAL_URL.startsWith('https:'),
    };
  }

  static async open(db: Db, context: Pick<ServiceContext<Config>, 'settings' | 'cipher'>): Promise<Sessions> {
    return new Sessions(
      await openCollection(db, 'portal_sessions', [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }]),
      context,
    );
  }

  async start<Kind extends keyof Contents>(
    res: Response,
    kind: Kind,
    content: Contents[Kind],
    seconds: number,
  ): Promise<void> {
    const token = randomToken();
    const _id = sha256(`${kind} ${token}`);
    const encrypted = this.context.cipher.encrypt<unknown>(content, placeOf(_id));
    await this.collection.insertOne({
      _id,
      formatVersion: 1,
      content: encrypted,
      expiresAt: new Date(Date.now() + seconds * 1000),
    });
    res.cookie(this.nameOf(kind), token, this.cookie);
  }

  async read(req: Request): Promise<Session | undefined> {
    const _id = this.idIn(req, 'session');
    return this.contentOf(_id ? await this.collection.findOne({ _id }) : null) as Session | undefined;
  }

  /** Returns what it ends, to one caller only. */
  async end<Kind extends keyof Contents>(
    req: Request,
    res: Response,
    kind: Kind,
  ): Promise<Contents[Kind] | undefined> {
    const _id = this.idIn(req, kind);
    if (!_id) return undefined;
    const stored = await this.collection.findOneAndDelete({ _id });
    res.clearCookie(this.nameOf(kind), this.cookie);
    return this.contentOf(stored) as Contents[Kind] | undefined;
  }

  private contentOf(stored: StoredSession | null): unknown {
    if (!stored || stored.expiresAt <= new Date()) return undefined;
    try {
      return this.context.cipher.decrypt(stored.content, placeOf(stored._id));
    } catch {
      // Its key has been retired. Signing in again fixes that.
      return undefined;
    }
  }

  /** The prefix makes browsers refuse the cookie from a sibling host or over http. */
  private nameOf(kind: keyof Contents): string {
    return `${this.cookie.secure ? '__Host-' : ''}svc-${kind}`;
  }

  private idIn(req: Request, kind: keyof Contents): string | undefined {
    const token = parseCookies(req.headers.cookie ?? '')[this.nameOf(kind)];
    return token && sha256(`${kind} ${token}`);
  }
}
