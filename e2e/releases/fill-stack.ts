import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  issuerClient,
  publishIdentity,
  trustListClient,
  verifierClient,
  webhooksClient,
} from '@svc-trust/client';
import { createKeySigner, generatePrivateKey } from '@svc-trust/crypto';
import { collect, IssuanceSession, present, readOffer, readRequest } from '@svc-trust/wallet';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the package's index needs jest, and this runs without it
import { PortalVisitor } from '../../tools/testing/src/portal-visitor';
import { PERSON, RECEIVER_PORT } from './recordings';

const pemOf = (key) => key.export({ type: 'pkcs8', format: 'pem' });
const keep = (held) => held.map(({ token, privateKey }) => ({ token, key: pemOf(privateKey) }));

/**
 * Uses a running release through its public routes, and leaves work of every kind unfinished. Returns what its
 * business systems, wallets and partners would hold afterwards. The caller thaws what this freezes.
 */
export async function fillStack(stack, freeze) {
  const { urls } = stack;
  const issuer = issuerClient({ url: urls.issuer });
  const verifier = verifierClient({ url: urls.verifierManagement });
  const list = await issuer.createStatusList({ maxLength: 64, config: { bits: 2 } });
  const offer = (changes) =>
    issuer.createOffer({
      metadata_credential_supported_id: ['demo-id'],
      credential_subject_data: PERSON,
      status_lists: [list.statusRegistryUrl],
      ...changes,
    });
  const issued = async (options) => {
    const { management_id: id, offer_deeplink: deeplink } = await offer();
    const held = await collect(deeplink, options);
    return { id, held, credentials: keep(held) };
  };
  const ask = (changes) =>
    verifier.createVerification({
      trust_anchors: [{ did: stack.trustAnchorDid, trust_registry_uri: urls.trustList }],
      dcql_query: {
        credentials: [
          {
            id: 'id',
            format: 'dc+sd-jwt',
            meta: { vct_values: ['demo-id-v1'] },
            claims: [{ path: ['given_name'] }],
          },
        ],
      },
      ...changes,
    });

  const [valid, suspended, unpublished] = [
    await issued({ count: 3, encrypt: true }),
    await issued(),
    await issued(),
  ];
  await issuer.changeStatus(suspended.id, { credentialStatus: 'SUSPENDED' });
  const open = await offer({ tx_code: {}, offer_by_reference: true });
  const twoTypes = await offer({ metadata_credential_supported_id: ['demo-id', 'second'] });
  const idempotent = await issuer.createOffer(
    { metadata_credential_supported_id: ['demo-id'], credential_subject_data: PERSON },
    { headers: { 'idempotency-key': 'recorded' } },
  );
  const deferred = await defer(await offer({ credential_metadata: { deferred: true } }));

  const answered = await ask();
  await present(await readRequest(answered.verification_deeplink), valid.held);
  const pending = await ask({ profile: 'oid4vp-1.0', response_mode: 'direct_post.jwt' });
  const statement = await trustListClient({ url: urls.trustList }).createStatement({
    type: 'TrustStatementVerificationV1',
    subject: stack.verifierDid,
    claims: { canVerify: 'demo-id-v1' },
    format: 'ldp_vc',
  });
  const portal = await applyAtPortal(stack);

  // Nothing listens there, so the first event waits as a delivery. The second waits in the outbox.
  const webhooks = webhooksClient({ url: urls.webhooks });
  const endpoint = await webhooks.createEndpoint({ url: `http://127.0.0.1:${RECEIVER_PORT}/events` });
  const cancelled = await offer();
  await issuer.changeStatus(cancelled.management_id, { credentialStatus: 'CANCELLED' });
  while ((await webhooks.listDeliveries({ endpoint_id: endpoint.id })).content.length === 0) await sleep(100);
  freeze('rabbitmq');
  freeze('registry-authoring');
  assert.equal((await issuer.changeStatus(unpublished.id, { credentialStatus: 'REVOKED' })).published, false);

  const records = Object.entries({ valid, suspended, unpublished }).map(
    ([name, { held: _held, ...rest }]) => [name, rest],
  );
  return {
    ...Object.fromEntries(records),
    listUrl: list.statusRegistryUrl,
    open,
    twoTypes,
    idempotent,
    deferred,
    cancelledId: cancelled.management_id,
    answeredId: answered.id,
    pending: { id: pending.id, deeplink: pending.verification_deeplink },
    statement,
    portal,
    webhookSecret: endpoint.secret,
  };
}

async function defer({ management_id: id, offer_deeplink: deeplink }) {
  const session = await IssuanceSession.start(await readOffer(deeplink), { dpop: false });
  const key = generatePrivateKey('ES256');
  const { transaction_id: transactionId } = await session.request(
    session.offer.metadata.credential_endpoint,
    {
      credential_configuration_id: 'demo-id',
      proofs: { jwt: await session.proveKeys([createKeySigner(key)]) },
    },
  );
  return { id, transactionId, accessToken: session.accessToken, key: pemOf(key) };
}

async function applyAtPortal({ urls }) {
  const visitor = await PortalVisitor.signedIn(urls.portal, 'partner');
  const shown = ({ text }, id) => new RegExp(`id="${id}" ?>([^<]+)<`).exec(text)[1];
  const partnerId = shown(
    await visitor.post('/register', { name: 'Recorded Club', contact_email: 'it@example.org' }),
    'partner-id',
  );
  const path = `/partners/${partnerId}`;
  const page = await visitor.post(`${path}/applications`, { name: 'Backend', identifier: 'identifier' });
  const application = {
    customer_key: shown(page, 'customer_key'),
    customer_secret: shown(page, 'customer_secret'),
  };
  const { did } = await publishIdentity(urls.registry, { partnerId, application });
  const applied = await visitor.post(`${path}/trust`, {
    did,
    contact_email: 'it@example.org',
    language: 'de',
    name_de: 'Verein',
  });
  assert.match(applied.text, /Waiting for the operator/);
  const invitation = shown(await visitor.post(`${path}/invitations`, { role: 'viewer' }), 'code');
  return {
    partnerId,
    did,
    invitation,
    cookies: [...visitor.cookies],
    refreshToken: shown(page, 'bootstrap_refresh_token'),
    application,
  };
}
