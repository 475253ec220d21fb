// What tests of an issuer under a certificate share.
import { beforeEach, expect } from '@jest/globals';
import { createKeySigner, generatePrivateKey, readX5c } from '@svc-trust/crypto';
import { cborToJson } from '@svc-trust/encoding';
import {
  demoSignIn,
  hold,
  IssuanceSession,
  present,
  readIssuer,
  readOffer,
  readRequest,
} from '@svc-trust/wallet';
import { Webhook } from 'standardwebhooks';
import { useMockServer } from './mock-server';
import { createOffer, publishedStatuses, startVerification } from './requests';

export const NAMES = { given_name: 'Sample', family_name: 'Holder' };

export const offerOf = (issuer, types, changes) =>
  createOffer(issuer, {
    metadata_credential_supported_id: [types].flat(),
    credential_subject_data: NAMES,
    ...changes,
  });

/** Trades an offer's code, or signs in as the demo's partner. Without a deeplink, the wallet asks for `types` by itself. */
export async function sessionFor({ deeplink, issuer, types }, options) {
  const offer = deeplink ? await readOffer(deeplink) : await readIssuer(issuer.url, types);
  return IssuanceSession.start(offer, { signIn: demoSignIn('partner'), ...options });
}

/** The session that the refresh token gives to the same wallet. */
export const refreshed = ({ offer, client, refreshToken }, options) =>
  IssuanceSession.start(offer, { refreshToken, walletKey: client.key, ...options });

export const refusal = (status, code, cause = '') => ({ status, code, detail: expect.stringMatching(cause) });

/** A ForeignCertificate as a wallet provider. */
export const attesterOf = (certificate, claims) => ({
  by: { chain: readX5c(certificate.x5c), signer: createKeySigner(certificate.key) },
  claims,
});

export const statusOf = ({ credential }) =>
  (credential.claims.status ?? cborToJson(credential.mso.status))?.status_list;

/** The published value of each credential's entry. */
export async function publishedStatusesOf(held) {
  const statuses = [];
  for (const { uri, idx } of held.map(statusOf)) statuses.push(...(await publishedStatuses(uri, [idx])));
  return statuses;
}

/** A business system on a mock server, whose `answer` a test replaces. By default it gives the demo's names. */
export function useClaimsCallback() {
  const server = useMockServer();
  const callback = {
    secret: `whsec_${Buffer.alloc(32, 7).toString('base64')}`,
    settings: () => ({
      CLAIMS_CALLBACK_URL: `${server.url}/claims`,
      CLAIMS_CALLBACK_SECRET: callback.secret,
    }),
    asked: () =>
      server.requests.map(({ body, headers }) => new Webhook(callback.secret).verify(body, headers)),
    answerWith: (status, body) =>
      server.routes.set(
        '/claims',
        typeof status === 'function'
          ? status
          : (_, res) => res.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body)),
      ),
    reset: () => callback.answerWith(200, { credential_subject_data: NAMES }),
  };
  beforeEach(() => {
    server.requests.length = 0;
    callback.reset();
  });
  return callback;
}

/** One credential request, which can be sent again with the same proofs. */
export async function orderOf(session, id, count = 1) {
  const keys = Array.from({ length: count }, () => generatePrivateKey('ES256'));
  const body = {
    credential_configuration_id: id,
    proofs: await session.proofsFor(id, keys.map(createKeySigner)),
  };
  const { credential_endpoint: first, deferred_credential_endpoint: later } = session.offer.metadata;
  const read = (answer) => answer.credentials?.map(({ credential }) => hold(credential, keys)) ?? answer;
  return {
    send: async (changes) => read(await session.request(first, { ...body, ...changes })),
    poll: async ({ transaction_id }) => read(await session.request(later, { transaction_id })),
  };
}

/** Presents a held credential to a verifier that trusts these roots. Returns the error code, which is null for a success. */
export async function certifiedVerdictOn(verifier, held, ...roots) {
  const { type, disclosures } = held.credential;
  const isMdoc = !held.token.includes('~');
  const query = {
    id: 'id',
    format: isMdoc ? 'mso_mdoc' : 'dc+sd-jwt',
    meta: isMdoc ? { doctype_value: type } : { vct_values: [type] },
    claims: [{ path: disclosures[0].location }],
  };
  const { created, read } = await startVerification(verifier, {
    profile: 'haip',
    trusted_certificates: roots.map(({ pem }) => ({ certificate: pem })),
    dcql_query: { credentials: [query] },
  });
  const request = await readRequest(created.verification_deeplink, { allowInsecureLoopback: true });
  await present(request, [held]).catch((error) => expect(error.status).toBe(400));
  return (await read()).wallet_response.error_code;
}
