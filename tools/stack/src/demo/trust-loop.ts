import { ApiClient, ApiRefusal } from '@svc-trust/client';
import type { JsonObject } from '@svc-trust/crypto';
import { collect, type HeldCredential, present, readRequest } from '@svc-trust/wallet';
import type { RunningServices } from '../services/start-services';
import { DEMO_VCT, provideStatusList, vouchForIssuer } from './prepare-issuer';
import { Receiver } from './receiver';

const SUBJECT = { given_name: 'Sample', family_name: 'Holder', birth_date: '1990-04-12' };
const ASKED = ['given_name', 'birth_date'];

interface Verification {
  id: string;
  state: string;
  verification_deeplink: string;
  wallet_response: {
    error_code: string | null;
    error_description: string | null;
    credential_subject_data: { id: [JsonObject] } | null;
  } | null;
}

const show = (text: string): void => console.log(`   ${text}`);

/** Plays the business systems and the wallet, through the public APIs. Throws if a step ends otherwise than it should. */
export async function runTrustLoop(services: RunningServices, interrupted: AbortSignal): Promise<void> {
  let number = 0;
  const step = (text: string): void => {
    interrupted.throwIfAborted();
    console.log(`\n${++number}. ${text}`);
  };
  const credentials = new ApiClient(`${services.urls.issuer}/management/api/credentials`);
  const receiver = await Receiver.register(services.urls['webhook-dispatcher']);
  try {
    step('The trust anchor vouches for the issuer');
    (await vouchForIssuer(services)).forEach(show);

    step('The issuer offers a credential, with an entry in its status list');
    const statusList = await provideStatusList(services);
    const offer = await credentials.json<{ management_id: string; offer_deeplink: string }>('POST', '', {
      metadata_credential_supported_id: ['demo-id'],
      credential_subject_data: SUBJECT,
      status_lists: [statusList],
    });
    show(statusList);

    step('The wallet collects it');
    const held = await collect(offer.offer_deeplink);
    show(`${DEMO_VCT} with ${Object.keys(SUBJECT).join(', ')}`);

    step(
      `The verifier, which trusts only the anchor, asks for ${ASKED.join(' and ')}; the wallet presents them`,
    );
    const accepted = await verify(services, held, null);
    const [claims = {}] = accepted.wallet_response?.credential_subject_data?.id ?? [];
    const disclosed = Object.keys(SUBJECT).filter((name) => name in claims);
    if (disclosed.join() !== ASKED.join())
      throw new Error(`the disclosed claims are ${disclosed.join(', ')}`);
    show(`${accepted.state} ${JSON.stringify(claims, disclosed)}`);

    step('The business system gets a webhook, and checks its signature');
    show(await receiver.eventFor(accepted.id, interrupted));

    step('The issuer revokes the credential');
    show(
      JSON.stringify(
        await credentials.json('PATCH', `/${offer.management_id}/status?credentialStatus=REVOKED`),
      ),
    );

    step('The wallet presents it again');
    const refused = await verify(services, held, 'credential_revoked');
    show(`${refused.state} ${String(refused.wallet_response?.error_code)}`);
    show(String(refused.wallet_response?.error_description));
    await receiver.eventFor(refused.id, interrupted);
    console.log('\nThe trust loop is complete.');
  } finally {
    await receiver.close();
  }
}

async function verify(
  { urls, identities }: RunningServices,
  held: HeldCredential[],
  expectedCode: string | null,
): Promise<Verification> {
  const verifications = new ApiClient(`${urls['verifier-management']}/management/api/verifications`);
  const { id, verification_deeplink: deeplink } = await verifications.json<Verification>('POST', '', {
    trust_anchors: [{ did: identities.anchor.did, trust_registry_uri: urls['trust-list'] }],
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
  await present(await readRequest(deeplink, { allowInsecureLoopback: true }), held).catch(
    (error: unknown) => {
      if (!(error instanceof ApiRefusal) || error.code !== expectedCode) throw error;
    },
  );
  const result = await verifications.json<Verification>('GET', `/${id}`);
  if (result.wallet_response?.error_code === expectedCode) return result;
  throw new Error(`the verification ended as ${result.state}, where ${expectedCode ?? 'SUCCESS'} was due`);
}
