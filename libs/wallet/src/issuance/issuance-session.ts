import { ApiRefusal, bodyOf, send } from '@svc-trust/client';
import {
  createKeySigner,
  decryptJson,
  encryptJson,
  epochSeconds,
  exportPublicJwk,
  generateDecryptionKey,
  generatePrivateKey,
  type JweRecipient,
  publishEncryptionKey,
  randomToken,
  sha256,
  type Signer,
  signJwt,
} from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { type EncryptionRules, type Offer, PRE_AUTHORIZED_GRANT } from './read-offer';

export interface SessionOptions {
  txCode?: string;
  /** By default DPoP is used if the issuer supports it, and encryption if it requires it. */
  dpop?: boolean;
  encrypt?: boolean;
}

const strongestOf = (rules: EncryptionRules | undefined): JweRecipient['enc'] =>
  rules?.enc_values_supported.includes('A256GCM') === false ? 'A128GCM' : 'A256GCM';

/** A JWT that shows its own key and proves possession of it. */
export function signPossession(typ: string, claims: JsonObject, holder: Signer): Promise<string> {
  return signJwt(
    { typ, jwk: exportPublicJwk(holder.publicKey) },
    { iat: epochSeconds(new Date()), ...claims },
    holder,
  );
}

/** The wallet's access token for one offer, with the DPoP and encryption that go with it. */
export class IssuanceSession {
  private accessToken: string | undefined;
  private dpopNonce: string | undefined;

  private constructor(
    readonly offer: Offer,
    private readonly dpopKey: Signer | undefined,
    private readonly encrypt: boolean,
  ) {}

  static async start(offer: Offer, options: SessionOptions = {}): Promise<IssuanceSession> {
    const { txCode, dpop = offer.supportsDpop } = options;
    const { credential_request_encryption: requests, credential_response_encryption: responses } =
      offer.metadata;
    const encrypt = options.encrypt ?? [requests, responses].some((rules) => rules?.encryption_required);
    const session = new IssuanceSession(
      offer,
      dpop ? createKeySigner(generatePrivateKey('ES256')) : undefined,
      encrypt,
    );
    const form = new URLSearchParams({
      grant_type: PRE_AUTHORIZED_GRANT,
      'pre-authorized_code': offer.code,
      ...(txCode && { tx_code: txCode }),
    });
    const answer = await session.post<{ access_token: string }>(
      offer.tokenEndpoint,
      'application/x-www-form-urlencoded',
      form.toString(),
    );
    session.accessToken = answer.access_token;
    return session;
  }

  async proveKeys(holders: readonly Signer[]): Promise<string[]> {
    const { c_nonce: nonce } = await bodyOf<{ c_nonce: string }>(
      await send(this.offer.metadata.nonce_endpoint, { method: 'POST' }),
    );
    return Promise.all(
      holders.map((holder) =>
        signPossession('openid4vci-proof+jwt', { aud: this.offer.issuer, nonce }, holder),
      ),
    );
  }

  /** Calls the credential endpoint or the deferred one. */
  async request(url: string, body: JsonObject): Promise<JsonObject> {
    const { credential_request_encryption: requests, credential_response_encryption: responses } =
      this.offer.metadata;
    const jwk = this.encrypt ? requests?.jwks.keys[0] : undefined;
    if (!jwk) return this.post(url, 'application/json', JSON.stringify(body));
    const key = generateDecryptionKey();
    const request = {
      ...body,
      credential_response_encryption: { jwk: publishEncryptionKey(key), enc: strongestOf(responses) },
    };
    return decryptJson(
      await this.post(
        url,
        'application/jwt',
        await encryptJson(request, { jwk, enc: strongestOf(requests) }),
      ),
      key,
    );
  }

  private async post<Answer>(url: string, mediaType: string, body: string): Promise<Answer> {
    const attempt = async (): Promise<Answer> => {
      const answer = await send(url, {
        method: 'POST',
        headers: { 'content-type': mediaType, ...(await this.credentialsFor(url)) },
        body,
      });
      this.dpopNonce = answer.headers.get('dpop-nonce') ?? this.dpopNonce;
      return bodyOf(answer);
    };
    return attempt().catch((error: unknown) => {
      if (error instanceof ApiRefusal && error.code === 'use_dpop_nonce') return attempt();
      throw error;
    });
  }

  private async credentialsFor(url: string): Promise<Record<string, string>> {
    const { accessToken, dpopKey } = this;
    const claims = {
      jti: randomToken(16),
      htm: 'POST',
      htu: url,
      nonce: this.dpopNonce,
      ath: accessToken && sha256(accessToken),
    };
    return {
      ...(accessToken && { authorization: `${dpopKey ? 'DPoP' : 'Bearer'} ${accessToken}` }),
      ...(dpopKey && { dpop: await signPossession('dpop+jwt', claims, dpopKey) }),
    };
  }
}
