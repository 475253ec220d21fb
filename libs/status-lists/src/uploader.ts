import { signStatusListToken, type StatusList } from '@svc-trust/credentials';
import { type DidSigner, epochSeconds } from '@svc-trust/crypto';
import type { RegistryClient } from './registry-client';
import type { ListContent, Signing } from './store';

// How long other people's verifiers are invited to cache a list.
const TTL_SEC = 300;

export type Publication = Pick<ListContent, 'published' | 'signAgainAt'>;

/** Signs a list and puts it in the registry. */
export class Uploader {
  constructor(
    readonly registry: RegistryClient,
    readonly signerFor: (signing: Signing) => DidSigner,
    private readonly validitySec: number,
  ) {}

  /** Undefined if the registry has moved on from the version in `published`. */
  async upload(
    list: StatusList,
    {
      _id,
      url,
      signing,
      published,
    }: Pick<ListContent, '_id' | 'url' | 'signing'> & { published: { etag?: string; iat: number } },
  ): Promise<Publication | undefined> {
    const signer = this.signerFor(signing);
    // Another replica's clock may be ahead, and the registry refuses a lower iat.
    const iat = Math.max(epochSeconds(new Date()), Math.ceil(published.iat));
    const token = await signStatusListToken(
      list,
      { sub: url, iat, exp: iat + this.validitySec, ttl: TTL_SEC },
      signer,
    );
    const uploaded = await this.registry.upload(_id, token, published.etag);
    return (
      uploaded && {
        published: { etag: uploaded.etag, iat, kid: signer.kid },
        signAgainAt: new Date((iat + this.validitySec / 4) * 1000),
      }
    );
  }
}
