import { signStatusListToken, type StatusList } from '@svc-trust/credentials';
import { type DidSigner, epochSeconds, sha256 } from '@svc-trust/crypto';
import { keyHashOf } from './key-succession';
import type { RegistryClient } from './registry-client';
import type { ListContent, SignedToken, Signing } from './store';

// How long other people's verifiers are invited to cache a list.
export const LIST_TTL_SEC = 300;

export type Publication = Pick<ListContent, 'published' | 'signAgainAt'>;

type Before = Pick<ListContent, '_id' | 'url' | 'signing'> & { published: { etag?: string; iat: number } };

/** Signs a list and puts it in the registry. */
export class Uploader {
  constructor(
    readonly registry: RegistryClient,
    private readonly signerFor: (signing: Signing) => DidSigner,
    private readonly validitySec: number,
    private readonly profileVersion: string | undefined,
  ) {}

  async sign(
    list: StatusList,
    { url, signing, published }: Before,
    revision: number,
  ): Promise<[token: string, SignedToken]> {
    const signer = this.signerFor(signing);
    // Another replica's clock may be ahead, and the registry refuses a lower iat.
    const iat = Math.max(epochSeconds(new Date()), Math.ceil(published.iat));
    const token = await signStatusListToken(
      list,
      { sub: url, iat, exp: iat + this.validitySec, ttl: LIST_TTL_SEC },
      signer,
      this.profileVersion,
    );
    return [token, { hash: sha256(token), iat, kid: signer.kid, keyHash: keyHashOf(signer), revision }];
  }

  /** Undefined if the registry has moved on from the version in `published`. */
  async upload(
    token: string,
    { hash: _hash, ...signed }: SignedToken,
    { _id, published }: Before,
  ): Promise<Publication | undefined> {
    const uploaded = await this.registry.upload(_id, token, published.etag);
    return (
      uploaded && {
        published: { etag: uploaded.etag, ...signed },
        signAgainAt: new Date((signed.iat + this.validitySec / 4) * 1000),
      }
    );
  }
}
