import { bodyOf, send } from '@svc-trust/client';
import {
  decryptJson,
  encryptJson,
  generateDecryptionKey,
  type JweRecipient,
  publishEncryptionKey,
  type Signer,
} from '@svc-trust/crypto';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';
import { attestKeys } from './attestations';
import { authorize, type SignIn } from './authorize';
import { type ClientOptions, OAuthClient, signPossession } from './oauth-client';
import { type EncryptionRules, type Offer, PRE_AUTHORIZED_GRANT } from './read-offer';

export interface SessionOptions extends ClientOptions {
  txCode?: string;
  signIn?: SignIn;
  /** In place of a code. */
  refreshToken?: string;
  /** By default encryption is used if the issuer requires it. */
  encrypt?: boolean;
}

const strongestOf = (rules: EncryptionRules | undefined): JweRecipient['enc'] =>
  rules?.enc_values_supported.includes('A256GCM') === false ? 'A128GCM' : 'A256GCM';

async function tokenRequest(
  offer: Offer,
  client: OAuthClient,
  { txCode, signIn, refreshToken }: SessionOptions,
): Promise<Record<string, string | undefined>> {
  if (refreshToken) return { grant_type: 'refresh_token', refresh_token: refreshToken };
  if (offer.code)
    return { grant_type: PRE_AUTHORIZED_GRANT, 'pre-authorized_code': offer.code, tx_code: txCode };
  if (!signIn) throw new FormatError('the person must sign in for this credential');
  return authorize(offer, client, signIn);
}

/** The wallet's access token for one offer, with the DPoP and encryption that go with it. */
export class IssuanceSession {
  private constructor(
    readonly offer: Offer,
    readonly client: OAuthClient,
    private readonly options: SessionOptions,
    readonly accessToken: string,
    readonly refreshToken: string | undefined,
  ) {}

  static async start(offer: Offer, options: SessionOptions = {}): Promise<IssuanceSession> {
    const client = new OAuthClient(offer.server, options, offer.metadata.nonce_endpoint);
    const answer = await client.postForm<{ access_token: string; refresh_token?: string }>(
      offer.server.token_endpoint,
      await tokenRequest(offer, client, options),
    );
    return new IssuanceSession(offer, client, options, answer.access_token, answer.refresh_token);
  }

  async newNonce(): Promise<string> {
    const answer = await send(this.offer.metadata.nonce_endpoint, { method: 'POST' });
    return (await bodyOf<{ c_nonce: string }>(answer)).c_nonce;
  }

  async proveKeys(holders: readonly Signer[], nonce?: string, header?: JsonObject): Promise<string[]> {
    const claims = { aud: this.offer.issuer, nonce: nonce ?? (await this.newNonce()) };
    return Promise.all(
      holders.map((holder) => signPossession('openid4vci-proof+jwt', claims, holder, header)),
    );
  }

  /** The `proofs` that the type asks for. The attester vouches for whatever is demanded. */
  async proofsFor(id: string, holders: readonly Signer[]): Promise<JsonObject> {
    const { jwt, attestation } =
      this.offer.metadata.credential_configurations_supported[id]?.proof_types_supported ?? {};
    const demands = jwt
      ? jwt.key_attestations_required
      : attestation && (attestation.key_attestations_required ?? {});
    if (!demands) return { jwt: await this.proveKeys(holders) };
    const { attester } = this.options;
    if (!attester)
      throw new FormatError(`the type ${quote(id)} needs attested keys, and the wallet has no attester`);
    const nonce = await this.newNonce();
    const token = await attestKeys(
      holders.map(({ publicKey }) => publicKey),
      { ...demands, nonce },
      attester,
    );
    return jwt
      ? { jwt: await this.proveKeys(holders.slice(0, 1), nonce, { key_attestation: token }) }
      : { attestation: [token] };
  }

  /** Calls the credential endpoint or the deferred one. */
  async request(url: string, body: JsonObject): Promise<JsonObject> {
    const { credential_request_encryption: requests, credential_response_encryption: responses } =
      this.offer.metadata;
    const { encrypt = [requests, responses].some((rules) => rules?.encryption_required) } = this.options;
    const jwk = encrypt ? requests?.jwks.keys[0] : undefined;
    if (!jwk) return this.post(url, 'application/json', JSON.stringify(body));
    const key = generateDecryptionKey();
    const request = {
      ...body,
      credential_response_encryption: { jwk: publishEncryptionKey(key), enc: strongestOf(responses) },
    };
    // swiyu's issuer demands the compression that it offers.
    const zip = requests?.zip_values_supported?.includes('DEF') ? 'DEF' : undefined;
    const encrypted = await encryptJson(request, { jwk, enc: strongestOf(requests), zip });
    return decryptJson(await this.post(url, 'application/jwt', encrypted), key);
  }

  private post<Answer>(url: string, mediaType: string, body: string): Promise<Answer> {
    return this.client.post(url, mediaType, body, this.accessToken);
  }
}
