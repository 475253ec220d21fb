import { ApiClient, ApiRefusal } from '@svc-trust/client';
import { ISSUANCE_STATEMENT, METADATA_STATEMENT } from '@svc-trust/credentials';
import type { JsonObject } from '@svc-trust/crypto';
import { type HeldCredential, present, readRequest } from '@svc-trust/wallet';

export const DEMO_VCT = 'demo-id-v1';
export const SUBJECT = { given_name: 'Sample', family_name: 'Holder', birth_date: '1990-04-12' };
export const ASKED = ['given_name', 'birth_date'];

/** A running installation with the demo's credential type, as its business systems see it. */
export interface Ecosystem {
  apis: Record<'issuer' | 'verifier' | 'trustList' | 'webhooks', ApiClient>;
  issuerDid: string;
  anchor: { did: string; trust_registry_uri: string };
  allowInsecureLoopback: boolean;
  /** Where the webhook receiver listens, and the host under which the dispatcher finds it. */
  receiver: { address: string; port: number; host: string };
}

interface StatusList {
  statusRegistryUrl: string;
  remainingListEntries: number;
  config: { purpose: string };
}

export interface Verification {
  id: string;
  state: string;
  verification_deeplink: string;
  wallet_response: {
    error_code: string | null;
    error_description: string | null;
    credential_subject_data: { id: [JsonObject] } | null;
  } | null;
}

/** Has the anchor say who the issuer is and what it may issue, unless it has said so in an earlier run. */
export async function vouchForIssuer({ apis, issuerDid: subject }: Ecosystem): Promise<string[]> {
  const wanted = [
    { type: METADATA_STATEMENT, claims: { orgName: { en: 'Demo Issuer' }, prefLang: 'en' } },
    { type: ISSUANCE_STATEMENT, claims: { canIssue: DEMO_VCT } },
  ];
  const query = new URLSearchParams({ subject, active: 'true', size: '200' }).toString();
  const { content } = await apis.trustList.json<{ content: typeof wanted }>(
    'GET',
    `/management/api/trust-statements?${query}`,
  );
  const describe = ({ type, claims }: (typeof wanted)[number]): string => `${type} ${JSON.stringify(claims)}`;
  for (const statement of wanted) {
    if (!content.map(describe).includes(describe(statement)))
      await apis.trustList.json('POST', '/management/api/trust-statements', { subject, ...statement });
  }
  return wanted.map(describe);
}

/** The URL of the demo's status list. */
export async function provideStatusList({ apis, issuerDid }: Ecosystem): Promise<string> {
  const purpose = `demo ${issuerDid.slice(-36)}`;
  const { content } = await apis.issuer.json<{ content: StatusList[] }>(
    'GET',
    '/management/api/status-list?size=200',
  );
  const list =
    content.find(
      ({ config, remainingListEntries }) => config.purpose === purpose && remainingListEntries > 0,
    ) ??
    (await apis.issuer.json<StatusList>('POST', '/management/api/status-list', {
      type: 'TOKEN_STATUS_LIST',
      maxLength: 100_000,
      config: { bits: 2, purpose },
    }));
  return list.statusRegistryUrl;
}

export function offerCredential(
  { apis }: Ecosystem,
  statusList: string,
): Promise<{ management_id: string; offer_deeplink: string }> {
  return apis.issuer.json('POST', '/management/api/credentials', {
    metadata_credential_supported_id: ['demo-id'],
    credential_subject_data: SUBJECT,
    status_lists: [statusList],
  });
}

export function revoke({ apis }: Ecosystem, id: string): Promise<object> {
  return apis.issuer.json('PATCH', `/management/api/credentials/${id}/status?credentialStatus=REVOKED`);
}

/** Asks for the credential and presents it. Throws unless the verification ends with the expected code. */
export async function verify(
  { apis, anchor, allowInsecureLoopback }: Ecosystem,
  held: HeldCredential[],
  expectedCode: string | null,
): Promise<Verification> {
  const { id, verification_deeplink: deeplink } = await apis.verifier.json<Verification>(
    'POST',
    '/management/api/verifications',
    {
      trust_anchors: [anchor],
      jwt_secured_authorization_request: true,
      dcql_query: {
        credentials: [
          {
            id: 'id',
            format: 'dc+sd-jwt',
            meta: { vct_values: [DEMO_VCT] },
            claims: ASKED.map((name) => ({ path: [name] })),
          },
        ],
      },
    },
  );
  await present(await readRequest(deeplink, { allowInsecureLoopback }), held).catch((error: unknown) => {
    if (!(error instanceof ApiRefusal) || error.code !== expectedCode) throw error;
  });
  const result = await apis.verifier.json<Verification>('GET', `/management/api/verifications/${id}`);
  if (result.wallet_response?.error_code === expectedCode) return result;
  throw new Error(`the verification ended as ${result.state}, where ${expectedCode ?? 'SUCCESS'} was due`);
}
