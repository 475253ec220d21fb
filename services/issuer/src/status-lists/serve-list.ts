// The lists that the issuer serves itself. Each answer is made from the stored list, so no replica can show an older one.
import {
  signStatusListCwt,
  signStatusListToken,
  STATUS_LIST_CWT_MEDIA_TYPE,
  STATUS_LIST_MEDIA_TYPE,
} from '@svc-trust/credentials';
import { type AnySigner, epochSeconds, isSameKey, readX5c, sha256 } from '@svc-trust/crypto';
import { notFound, pathId, route } from '@svc-trust/http';
import { findTimeFault } from '@svc-trust/identities';
import { LIST_TTL_SEC, type ListContent, type Signing, statusListIn, X509 } from '@svc-trust/status-lists';
import { batchedLookups } from '@svc-trust/stores';
import { LRUCache } from 'lru-cache';
import type { Collection } from 'mongodb';
import * as z from 'zod';
import type { Issuer } from '../issuer';
import { present, type Signers } from '../signers';
import { STATUS_PATH } from './new-lists';

const MEDIA_TYPES = [STATUS_LIST_MEDIA_TYPE, STATUS_LIST_CWT_MEDIA_TYPE] as const;
type MediaType = (typeof MEDIA_TYPES)[number];

const SIGN_AGAIN_SEC = 3600;

interface Token {
  body: string | Buffer;
  etag: string;
}

/** A list keeps its certificate while that is valid and its key is at hand. After that the present one takes over. */
function signerOf({ did, certificate, keyRing }: Signers, signing: Signing): AnySigner {
  if (signing.did !== X509) return present(did, 'ISSUER_ID').statusList.signerFor(signing);
  const current = present(certificate, 'X509_CERTIFICATE_CHAIN');
  const [leaf, ...issuers] = readX5c(signing.x5c);
  if (!leaf || findTimeFault([leaf, ...issuers])) return current;
  const signer = [current.signer, ...keyRing.signers.values()].find(({ publicKey }) =>
    isSameKey(publicKey, leaf.publicKey),
  );
  return signer ? { signer, chain: [leaf, ...issuers] } : current;
}

export class ServedLists {
  readonly find: (id: string) => Promise<ListContent | undefined>;
  private readonly tokens: LRUCache<string, Token, () => Promise<Token>>;

  constructor(
    contents: Collection<ListContent>,
    private readonly signers: Signers,
    private readonly validitySec: number,
    private readonly profileVersion: string | undefined,
  ) {
    this.find = batchedLookups(contents, '_id');
    this.tokens = new LRUCache({
      max: 200,
      ttl: 1000 * Math.min(SIGN_AGAIN_SEC, Math.ceil(validitySec / 4)),
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context: sign }) => sign(),
    });
  }

  tokenOf(content: ListContent, mediaType: MediaType): Promise<Token> {
    // The bytes too, because a restored database gives out the same revisions again.
    const key = [content._id, mediaType, content.revision, sha256(statusListIn(content).bytes)].join();
    return this.tokens.forceFetch(key, { context: () => this.sign(content, mediaType) });
  }

  private async sign(content: ListContent, mediaType: MediaType): Promise<Token> {
    const [list, signer] = [statusListIn(content), signerOf(this.signers, content.signing)];
    const iat = epochSeconds(new Date());
    const claims = { sub: content.url, iat, exp: iat + this.validitySec, ttl: LIST_TTL_SEC };
    const body = await (mediaType === STATUS_LIST_CWT_MEDIA_TYPE && 'chain' in signer
      ? signStatusListCwt(list, claims, signer)
      : signStatusListToken(list, claims, signer, this.profileVersion));
    return { body, etag: `"${sha256(body)}"` };
  }
}

export const serveStatusList = route(
  {
    id: 'serveStatusList',
    method: 'get',
    path: `${STATUS_PATH}:id`,
    summary: 'Read a status list that the issuer serves itself',
    answers: {
      200: {
        description: 'The list: a JWT, or a CWT if Accept asks for one and a certificate signs it',
        body: { [STATUS_LIST_MEDIA_TYPE]: z.string(), [STATUS_LIST_CWT_MEDIA_TYPE]: z.string() },
      },
      304: { description: 'It still has the ETag in If-None-Match' },
    },
  },
  async ({ servedLists }: Issuer, { req, res, answer, answerText }) => {
    const content = await servedLists.find(pathId(req));
    if (!content?.selfHosted) throw notFound('status list', pathId(req));
    const wantsCwt =
      content.signing.did === X509 && req.accepts([...MEDIA_TYPES]) === STATUS_LIST_CWT_MEDIA_TYPE;
    const mediaType = wantsCwt ? STATUS_LIST_CWT_MEDIA_TYPE : STATUS_LIST_MEDIA_TYPE;
    const { body, etag } = await servedLists.tokenOf(content, mediaType);
    res.vary('Accept').set({ etag, 'cache-control': 'no-cache' });
    return req.get('if-none-match')?.includes(etag) ? answer(304) : answerText(200, mediaType, body);
  },
);
