import { encryptJson, parseJwt } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { type AuthorizationRequest, PRE_AUTHORIZED_GRANT, signPossession } from '@svc-trust/wallet';
import { CLAIMS, type Credentials, DISCLOSED, type Held, newSigner, VCT } from './credentials';
import { type Answer, call, FORM_TYPE, JSON_TYPE, newWallet, succeed } from './http';

/** Does what must not be timed, such as making a holder's key, and returns the timed part. */
export type Flow = () => Promise<() => Promise<unknown>>;

export interface VerifierUnderTest {
  managementUrl: string;
  headers: Record<string, string>;
  walletHeaders?: Record<string, string>;
  credentials: Credentials;
  variant?: 'encrypted' | 'exchange';
}

const FIELDS = [
  { path: ['$.vct'], filter: { type: 'string', const: VCT } },
  ...DISCLOSED.map((name) => ({ path: [`$.${name}`] })),
];
const DEFINITION = { id: 'bench', input_descriptors: [{ id: 'id', constraints: { fields: FIELDS } }] };
const SUBMISSION = {
  id: 'bench',
  definition_id: 'bench',
  descriptor_map: [{ id: 'id', format: 'vc+sd-jwt', path: '$' }],
};

/** Creates a verification and fetches its signed request. Returns its id, and the step that submits. */
export async function startVerification(
  { managementUrl, headers, walletHeaders, credentials, variant }: VerifierUnderTest,
  held: Held,
  changes: Partial<AuthorizationRequest> = {},
): Promise<{ id: string; submit: () => Promise<Answer> }> {
  const body = JSON.stringify({
    ...credentials.trust,
    jwt_secured_authorization_request: true,
    ...(variant === 'exchange'
      ? { presentation_definition: DEFINITION }
      : { dcql_query: { credentials: [{ id: 'id', ...credentials.query }] } }),
    ...(variant === 'encrypted' && { response_mode: 'direct_post.jwt' }),
  });
  const created = await succeed(`${managementUrl}/management/api/verifications`, {
    method: 'POST',
    headers: { ...headers, ...JSON_TYPE },
    body,
  });
  const { id, verification_url: url } = JSON.parse(created) as { id: string; verification_url: string };
  const wallet = { ...newWallet(), ...walletHeaders };
  const { payload } = parseJwt(await succeed(url, { headers: wallet }), 'the request object');
  const request = { ...(payload as unknown as AuthorizationRequest), ...changes };

  const token = await held.present(held.holder, request);
  let fields: JsonObject = {
    state: request.state,
    ...(variant === 'exchange'
      ? { vp_token: token, presentation_submission: SUBMISSION }
      : { vp_token: { id: [token] } }),
  };
  const jwk = variant === 'encrypted' && request.client_metadata?.jwks?.keys[0];
  if (jwk) fields = { response: await encryptJson(fields, { jwk, enc: 'A128GCM' }) };
  const form = Object.entries(fields)
    .map(
      ([name, value]) =>
        `${name}=${encodeURIComponent(typeof value === 'string' ? value : JSON.stringify(value))}`,
    )
    .join('&');
  return {
    id,
    submit: () =>
      call(request.response_uri, { method: 'POST', headers: { ...wallet, ...FORM_TYPE }, body: form }),
  };
}

export function verification(verifier: VerifierUnderTest): Flow {
  return async () => {
    const held = await verifier.credentials.mint();
    return async () => {
      const { status, text } = await (await startVerification(verifier, held)).submit();
      if (status !== 200) throw new Error(`a valid presentation got ${status}: ${text}`);
    };
  };
}

/** A verifier that skips a check would look fast, so each must first refuse these. */
export async function checkRefusals(verifier: VerifierUnderTest): Promise<void> {
  const { credentials } = verifier;
  const sound = await credentials.mint();
  const cases: Record<string, [Held, Partial<AuthorizationRequest>?]> = {
    'another nonce': [sound, { nonce: 'another' }],
    'another audience': [sound, { client_id: 'another' }],
    'another holder key': [{ ...sound, holder: newSigner() }],
    'a forged credential': [await credentials.mint('forged')],
    ...(credentials.statusListUrl && { 'a revoked credential': [await credentials.mint('revoked')] }),
  };
  for (const [name, [held, changes]] of Object.entries(cases)) {
    const { status } = await (await startVerification(verifier, held, changes)).submit();
    if (status !== 400) throw new Error(`${verifier.managementUrl} answered ${name} with ${status}`);
  }
}

export interface Order {
  type: string;
  /** Without one, the type must find its own. */
  statusList?: string;
  batchSize?: number;
}

/** Offer, token, nonce and credential. A wallet keeps the issuer's metadata, so that is not fetched. */
export function issuance(
  issuerUrl: string,
  headers: Record<string, string>,
  { type, statusList, batchSize = 1 }: Order,
): Flow {
  const offer = JSON.stringify({
    metadata_credential_supported_id: [type],
    credential_subject_data: CLAIMS,
    status_lists: statusList && [statusList],
  });
  const post = async (
    path: string,
    given: Record<string, string>,
    body?: string,
  ): Promise<Record<string, string>> =>
    JSON.parse(await succeed(issuerUrl + path, { method: 'POST', headers: given, body })) as Record<
      string,
      string
    >;
  return () => {
    const holders = Array.from({ length: batchSize }, newSigner);
    return Promise.resolve(async () => {
      const wallet = newWallet();
      const { offer_deeplink: deeplink = '' } = await post(
        '/management/api/credentials',
        { ...headers, ...JSON_TYPE },
        offer,
      );
      const code = /"pre-authorized_code":"([^"]+)/.exec(decodeURIComponent(deeplink))?.[1] ?? '';
      const grant = `grant_type=${PRE_AUTHORIZED_GRANT}&pre-authorized_code=${code}`;
      const { access_token: token = '' } = await post(
        '/oid4vci/api/token',
        { ...wallet, ...FORM_TYPE },
        grant,
      );
      const { c_nonce: nonce } = await post('/oid4vci/api/nonce', wallet);
      const jwt = await Promise.all(
        holders.map((holder) => signPossession('openid4vci-proof+jwt', { aud: issuerUrl, nonce }, holder)),
      );
      const request = JSON.stringify({ credential_configuration_id: type, proofs: { jwt } });
      const { credentials = '' } = await post(
        '/oid4vci/api/credential',
        { ...wallet, ...JSON_TYPE, authorization: `Bearer ${token}` },
        request,
      );
      if (credentials.length !== batchSize)
        throw new Error(`${batchSize} proofs got ${credentials.length} credentials`);
    });
  };
}

export function download(url: string): Flow {
  return () => Promise.resolve(() => succeed(url));
}
