import type { KeyObject } from 'node:crypto';
import { ApiRefusal, bodyOf, send } from '@svc-trust/client';
import {
  createKeySigner,
  epochSeconds,
  exportPublicJwk,
  generatePrivateKey,
  randomToken,
  sha256,
  type Signer,
  signJwt,
} from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { type Attester, attestWallet, CLIENT_ID } from './attestations';
import type { Offer } from './read-offer';

export interface ClientOptions {
  /** By default DPoP is used if the issuer supports it. */
  dpop?: boolean;
  attester?: Attester;
  /** For its DPoP proofs and its attestation. A renewal needs the one that its refresh token is bound to. */
  walletKey?: KeyObject;
}

/** A JWT that shows its own key and proves possession of it. */
export function signPossession(
  typ: string,
  claims: JsonObject,
  holder: Signer,
  header: JsonObject = {},
): Promise<string> {
  return signJwt(
    { typ, jwk: exportPublicJwk(holder.publicKey), ...header },
    { iat: epochSeconds(new Date()), ...claims },
    holder,
  );
}

/** One wallet instance towards one issuer. It adds the proofs that each request needs. */
export class OAuthClient {
  readonly key: KeyObject;
  private readonly signer: Signer;
  private readonly usesDpop: boolean;
  private dpopNonce: string | undefined;

  constructor(
    private readonly server: Offer['server'],
    private readonly options: ClientOptions = {},
    private readonly nonceEndpoint?: string,
  ) {
    this.key = options.walletKey ?? generatePrivateKey('ES256');
    this.signer = createKeySigner(this.key);
    this.usesDpop = options.dpop ?? server.dpop_signing_alg_values_supported?.includes('ES256') ?? false;
  }

  /** To the authorization server. */
  postForm<Answer>(url: string, fields: Record<string, string | undefined>): Promise<Answer> {
    const given = Object.entries(fields).filter((field): field is [string, string] => Boolean(field[1]));
    return this.post(url, 'application/x-www-form-urlencoded', new URLSearchParams(given).toString());
  }

  async post<Answer>(url: string, mediaType: string, body: string, accessToken?: string): Promise<Answer> {
    const attempt = async (): Promise<Answer> => {
      const headers = {
        'content-type': mediaType,
        ...(accessToken
          ? { authorization: `${this.usesDpop ? 'DPoP' : 'Bearer'} ${accessToken}` }
          : await this.attestation()),
        ...(this.usesDpop && { dpop: await this.dpopProof(url, accessToken) }),
      };
      const answer = await send(url, { method: 'POST', headers, body });
      this.dpopNonce = answer.headers.get('dpop-nonce') ?? undefined;
      return bodyOf(answer);
    };
    if (this.usesDpop) this.dpopNonce ??= await this.newDpopNonce();
    return attempt().catch((error: unknown) => {
      if (error instanceof ApiRefusal && error.code === 'use_dpop_nonce') return attempt();
      throw error;
    });
  }

  /** Some issuers, swiyu's among them, give it only there, and take no proof without one. */
  private async newDpopNonce(): Promise<string | undefined> {
    if (!this.nonceEndpoint) return undefined;
    const answer = await send(this.nonceEndpoint, { method: 'POST' });
    await bodyOf(answer);
    return answer.headers.get('dpop-nonce') ?? undefined;
  }

  private dpopProof(htu: string, accessToken: string | undefined): Promise<string> {
    const claims = {
      jti: randomToken(16),
      htm: 'POST',
      htu,
      nonce: this.dpopNonce,
      ath: accessToken && sha256(accessToken),
    };
    return signPossession('dpop+jwt', claims, this.signer);
  }

  private async attestation(): Promise<Record<string, string>> {
    const { attester } = this.options;
    if (!attester) return {};
    const claims = {
      iss: CLIENT_ID,
      aud: this.server.issuer,
      jti: randomToken(16),
      iat: epochSeconds(new Date()),
    };
    return {
      'oauth-client-attestation': await attestWallet(this.signer.publicKey, attester),
      'oauth-client-attestation-pop': await signJwt(
        { typ: 'oauth-client-attestation-pop+jwt' },
        claims,
        this.signer,
      ),
    };
  }
}
