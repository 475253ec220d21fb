import {
  ApiRefusal,
  type ClientOptions,
  issuerClient,
  type IssuerClient,
  listAll,
  type Offer,
  type StatusChange,
  trustListClient,
  type TrustListClient,
  type Verification,
  verifierClient,
  type VerifierClient,
  webhooksClient,
  type WebhooksClient,
} from '@svc-trust/client';
import type { JsonObject } from '@svc-trust/encoding';
import { ISSUANCE_STATEMENT, METADATA_STATEMENT } from '@svc-trust/trust';
import { type HeldCredential, present, readRequest } from '@svc-trust/wallet';
import type { ServiceName } from '../services/launch';

export const DEMO_VCT = 'demo-id-v1';
export const SUBJECT = { given_name: 'Sample', family_name: 'Holder', birth_date: '1990-04-12' };
export const ASKED = ['given_name', 'birth_date'];

/** A running installation with the demo's credential type, as its business systems see it. */
export interface Ecosystem {
  apis: {
    issuer: IssuerClient;
    verifier: VerifierClient;
    trustList: TrustListClient;
    webhooks: WebhooksClient;
  };
  issuerDid: string;
  anchor: { did: string; trust_registry_uri: string };
  allowInsecureLoopback: boolean;
  /** Where the webhook receiver listens, and the host under which the dispatcher finds it. */
  receiver: { address: string; port: number; host: string };
}

export function clientsOf(reach: (service: ServiceName) => ClientOptions): Ecosystem['apis'] {
  return {
    issuer: issuerClient(reach('issuer')),
    verifier: verifierClient(reach('verifier-management')),
    trustList: trustListClient(reach('trust-list')),
    webhooks: webhooksClient(reach('webhook-dispatcher')),
  };
}

/** Has the anchor say who the issuer is and what it may issue, unless it has said so in an earlier run. */
export async function vouchForIssuer({ apis, issuerDid: subject }: Ecosystem): Promise<string[]> {
  const wanted = [
    { type: METADATA_STATEMENT, claims: { orgName: { en: 'Demo Issuer' }, prefLang: 'en' } },
    { type: ISSUANCE_STATEMENT, claims: { canIssue: DEMO_VCT } },
  ];
  const content = await listAll((page) => apis.trustList.listStatements({ subject, active: true, ...page }));
  const describe = ({ type, claims }: { type: string; claims: JsonObject }): string =>
    `${type} ${JSON.stringify(claims)}`;
  for (const statement of wanted) {
    if (!content.map(describe).includes(describe(statement)))
      await apis.trustList.createStatement({ subject, ...statement });
  }
  return wanted.map(describe);
}

/** The URL of the demo's status list. */
export async function provideStatusList({ apis, issuerDid }: Ecosystem): Promise<string> {
  const purpose = `demo ${issuerDid.slice(-36)}`;
  const content = await listAll(apis.issuer.listStatusLists);
  const list =
    content.find(
      ({ config, closed, remainingListEntries }) =>
        config.purpose === purpose && !closed && remainingListEntries > 0,
    ) ??
    (await apis.issuer.createStatusList({
      type: 'TOKEN_STATUS_LIST',
      maxLength: 100_000,
      config: { bits: 2, purpose },
    }));
  return list.statusRegistryUrl;
}

export function offerCredential({ apis }: Ecosystem, statusList: string): Promise<Offer> {
  return apis.issuer.createOffer({
    metadata_credential_supported_id: ['demo-id'],
    credential_subject_data: SUBJECT,
    status_lists: [statusList],
  });
}

/** Resolves once verifiers can see the revocation. Each call waits 5 s for that. */
export async function revoke({ apis }: Ecosystem, id: string): Promise<StatusChange> {
  for (let attempt = 0; attempt < 6; attempt++) {
    const { published, ...change } = await apis.issuer.changeStatus(id, { credentialStatus: 'REVOKED' });
    if (published) return change;
  }
  throw new Error('the revocation is stored, but the registry has not taken it within 30 s');
}

/** Asks for the credential and presents it. Throws unless the verification ends with the expected code. */
export async function verify(
  { apis, anchor, allowInsecureLoopback }: Ecosystem,
  held: HeldCredential[],
  expectedCode: string | null,
): Promise<Verification> {
  const { id, verification_deeplink: deeplink } = await apis.verifier.createVerification({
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
  });
  await present(await readRequest(deeplink, { allowInsecureLoopback }), held).catch((error: unknown) => {
    if (!(error instanceof ApiRefusal) || error.code !== expectedCode) throw error;
  });
  const result = await apis.verifier.waitForResult(id);
  if (result.wallet_response?.error_code === expectedCode) return result;
  throw new Error(`the verification ended as ${result.state}, where ${expectedCode ?? 'SUCCESS'} was due`);
}
