// Uses every operation of every API once, through the client and the wallet.
import { expect } from '@jest/globals';
import { authoringClient, operatorClient } from '@svc-trust/client';
import { parseJwt } from '@svc-trust/crypto';
import { clientsOf } from '@svc-trust/stack';
import {
  dcql,
  eventually,
  newSigner,
  offerBody,
  OPERATOR_TOKEN,
  PERSON,
  PURPOSE,
  V2,
  refreshed,
  sessionFor,
  statusOf,
} from '@svc-trust/testing';
import {
  collect,
  collectAll,
  decline,
  IssuanceSession,
  present,
  readOffer,
  readRequest,
} from '@svc-trust/wallet';

async function tourRegistry(stack, { url }) {
  const operator = operatorClient({ url, apiKey: OPERATOR_TOKEN });
  const { partnerId: partner, entryId, application } = await stack.onboard();
  const authoring = authoringClient({
    url,
    customerKey: application.customer_key,
    customerSecret: application.customer_secret,
  });
  await authoring.listIdentifierEntries(partner);
  const entry = await authoring.getIdentifierEntry(partner, entryId);
  await authoring.uploadWitnessFile(partner, entryId, []);
  await fetch(`${entry.identifier_registry_url}/did-witness.json`);
  const log = await fetch(`${entry.identifier_registry_url}/did.jsonl`);
  await fetch(log.url, { headers: { 'if-none-match': log.headers.get('etag') } });
  await authoring.getStatusListEntry(partner, (await authoring.createStatusListEntry(partner)).id);
  await authoring.listStatusListEntries(partner, { page: 0, size: 5 });
  await operator.listPartners();
  await operator.getPartner(partner);
  await operator.changePartner(
    partner,
    { contact_email: 'other@example.org' },
    { headers: { 'svc-acting-for': 'someone' } },
  );
  await operator.listIdentifierEntriesOf(partner);
  await operator.getIdentifierEntryOf(partner, (await operator.createIdentifierEntryOf(partner)).id);
  await operator.uploadDidLogOf(partner, entryId, await log.text());
  await operator.listStatusListEntriesOf(partner);
  await operator.listApplications(partner);
  await operator.getApplication(partner, application.id);
  await operator.changeApplication(partner, application.id, { name: 'Renamed', subscriptions: ['status'] });
  await operator.replaceCredentials(partner, application.id);
  await operator.listAuditRecords({ partner_id: partner });
  await operator.deleteApplication(partner, application.id);
  await operator.deletePartner(partner);
}

async function tourIssuer(issuer, { url, identity }, registry) {
  const list = await issuer.createStatusList({
    type: 'TOKEN_STATUS_LIST',
    maxLength: 10_000,
    config: { bits: 2, purpose: 'tour' },
  });
  await issuer.listStatusLists();
  await issuer.getStatusList(list.id);
  const { customer_key: customerKey, customer_secret: customerSecret } = identity.application;
  const token = await (await fetch(list.statusRegistryUrl)).text();
  await authoringClient({ url: registry.url, customerKey, customerSecret }).uploadStatusList(
    identity.partnerId,
    list.id,
    token,
  );
  await issuer.changeStatusListKey(list.id, { configuration_override: {} });
  await issuer.republishStatusList(list.id, {});
  const spare = await issuer.createStatusList({ maxLength: 8, config: { bits: 1 } });
  await issuer.revokeEntries(spare.id, { indexes: [7] });
  await issuer.listSigningKeys();
  await fetch(`${url}/.well-known/openid-configuration`);
  await fetch(`${url}/.well-known/openid-credential-issuer`, { headers: { accept: 'application/jwt' } });
  for (const kind of ['vct', 'oca', 'json-schema']) await fetch(`${url}/oid4vci/${kind}/card`);

  const dates = {
    credential_valid_from: '2020-01-01T00:00:00Z',
    credential_valid_until: '2099-01-01T00:00:00Z',
  };
  const offer = await issuer.createOffer(
    offerBody({
      ...dates,
      status_lists: [list.statusRegistryUrl],
      offer_by_reference: true,
      offer_validity_seconds: 600,
    }),
    { headers: { 'idempotency-key': list.id } },
  );
  const held = await collect(offer.offer_deeplink, { dpop: false });
  await issuer.changeStatus(offer.management_id, { credentialStatus: 'SUSPENDED' });
  await issuer.changeStatus(offer.management_id, { credentialStatus: 'ISSUED' });
  await issuer.getStatus(offer.management_id);
  await issuer.getCredential(offer.management_id);
  await collect((await issuer.createOffer(offerBody())).offer_deeplink, { encrypt: true });

  const later = await issuer.createOffer(offerBody({ credential_metadata: { deferred: true } }));
  const session = await IssuanceSession.start(await readOffer(later.offer_deeplink), { dpop: false });
  const { metadata } = session.offer;
  const order = {
    credential_configuration_id: 'demo-id',
    proofs: { jwt: await session.proveKeys([newSigner()]) },
  };
  const { transaction_id } = await session.request(metadata.credential_endpoint, order);
  await issuer.getOffer(later.management_id, later.offer_id);
  await issuer.getOfferStatus(later.management_id, later.offer_id);
  await issuer.supplyClaims(later.management_id, PERSON);
  const { notification_id } = await session.request(metadata.deferred_credential_endpoint, {
    transaction_id,
  });
  await session.request(metadata.notification_endpoint, { notification_id, event: 'credential_accepted' });
  await issuer.getCredential(later.management_id);
  await issuer.createOffer(offerBody({ tx_code: { length: 6, description: 'By post' } }));
  await tourBusiness(issuer);
  return held;
}

async function tourBusiness(issuer) {
  const type = { format: 'dc+sd-jwt', vct: 'card-v1', issuance: { revocable: true, validity_seconds: 600 } };
  await issuer.putCredentialType('student-card', type);
  await issuer.putCredentialType('student-card', type);
  await issuer.listCredentialTypes();
  await issuer.getCredentialType('student-card');
  const body = offerBody({
    metadata_credential_supported_id: ['student-card'],
    reference: 'one',
    tags: ['tour'],
  });
  await issuer.checkOffer(body);
  const { management_id: id } = await issuer.createOffer(body);
  await issuer.listCredentials({ tag: 'tour', created_from: '2020-01-01' });
  await issuer.changeStatuses({ status: 'REVOKED', filter: { tag: 'tour' }, dry_run: true });
  const change = await issuer.changeStatuses({ status: 'REVOKED', ids: [id, 'unknown'] });
  await issuer.waitForStatusChange(change.id);
  await issuer.listSkipped(change.id);
  await issuer.eraseCredential(id);
  await issuer.deleteCredentialType('student-card');
}

export async function tourSignIn(issuer) {
  const { attester } = issuer;
  const session = await sessionFor({ issuer, types: ['licence'] }, { attester });
  const [held] = await collectAll(session);
  await refreshed(session, { attester });
  await fetch(statusOf(held).uri);
}

async function tourTrustList(trustList, { identity: anchor }, registry, subject) {
  const statement = {
    type: 'TrustStatementMetadataV1',
    subject,
    claims: { orgName: { en: 'Tour' }, prefLang: 'en' },
  };
  const { id } = await trustList.createStatement({
    ...statement,
    format: 'ldp_vc',
    valid_until: '2099-01-01T00:00:00Z',
  });
  await trustList.createStatement({
    type: 'TrustStatementIssuanceV1',
    subject,
    claims: { canIssue: 'demo-id-v1' },
  });
  await trustList.statementsAbout(subject, { filter_active: false });
  await trustList.listStatements({ subject, active: true });
  await trustList.getStatement(id);
  await trustList.listSigningKeys();
  const identity = await trustList.createStatement({ ...V2.identity(), subject, follows: id });
  await trustList.getV2Statement(identity.type, subject);
  await trustList.listV2Statements(identity.type, { sub: subject });
  await trustList.createStatement(V2.protectedTypes('demo-id-v1'));
  await trustList.getProtectedTypes();
  await trustList.getNonCompliantActors();
  await trustList.submitQuery({ sub: subject, ...PURPOSE, query: dcql() });
  const [list] = (await trustList.listStatusLists()).content;
  const { customer_key: customerKey, customer_secret: customerSecret } = anchor.application;
  await authoringClient({ url: registry.url, customerKey, customerSecret }).uploadSwissStatusList(
    anchor.partnerId,
    list.id,
    await (await fetch(list.statusRegistryUrl)).text(),
  );
  await trustList.closeStatusList(list.id, { closed: true });
  await trustList.revokeEntries(list.id, { indexes: [0] });
  expect(await trustList.revokeStatement(id)).toMatchObject({ active: false, published: true });
}

async function tourVerifier(verifier, services, held) {
  const anchor = { did: services['trust-list'].identity.did, trust_registry_uri: services['trust-list'].url };
  const field = { path: ['$.given_name'], filter: { type: 'string', pattern: '^S' } };
  const requests = [
    {
      dcql_query: dcql(),
      jwt_secured_authorization_request: true,
      verification_purpose: { purpose_name: { default: 'Tour' } },
    },
    {
      dcql_query: dcql(),
      profile: 'oid4vp-1.0',
      response_mode: 'direct_post.jwt',
      redirect_uri: 'https://shop.example/done',
      request_uri_method: 'post',
      reference: 'tour',
    },
    {
      presentation_definition: {
        id: 'tour',
        input_descriptors: [{ id: 'id', constraints: { fields: [field] } }],
      },
    },
  ];
  const start = async (body) => {
    const { id, verification_deeplink: deeplink } = await verifier.createVerification({
      trust_anchors: [anchor],
      ...body,
    });
    return { id, request: await readRequest(deeplink, { allowInsecureLoopback: true }) };
  };
  for (const body of requests) {
    const { id, request } = await start(body);
    await present(request, held);
    await verifier.getVerification(id, { include: 'evidence' });
  }
  await verifier.listVerifications({ reference: 'tour' });
  const { digital_credentials_url: inBrowser } = await verifier.createVerification({
    trust_anchors: [anchor],
    dcql_query: dcql(),
    origin: 'https://shop.example',
  });
  const [{ protocol }] = (await (await fetch(inBrowser)).json()).requests;
  await fetch(inBrowser, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ protocol, data: { error: 'access_denied' } }),
  });
  const { id, request } = await start({ dcql_query: dcql() });
  await decline(request, 'No');
  await verifier.getVerification(id, { wait: 0 });
  await verifier.deleteVerification(id);
  await verifier.getVerification(id).catch(() => undefined);
  await fetch(`${services['verifier-oid4vp'].url}/oid4vp/api/openid-client-metadata.json`);
}

/** `receiver` is a mock server that takes webhooks. */
export async function tour(stack, services, receiver) {
  const { issuer, verifier, trustList, webhooks } = clientsOf((service) => ({ url: services[service].url }));
  receiver.routes.set('*', '');
  const { id } = await webhooks.createEndpoint({ url: `${receiver.url}/events` });
  await tourRegistry(stack, services['registry-authoring']);
  const held = await tourIssuer(issuer, services.issuer, services['registry-authoring']);
  await tourSignIn(services.issuer);
  await issuer.createOffer({
    metadata_credential_supported_id: ['licence'],
    holder_subject: 'partner',
    credential_subject_data: {
      portrait: '/9j/',
      birth_date: '1990-04-12',
      driving_privileges: [{ issue_date: '2010-01-01' }],
    },
  });
  await tourTrustList(
    trustList,
    services['trust-list'],
    services['registry-authoring'],
    parseJwt(held[0].token.split('~')[0], 'it').payload.iss,
  );
  await tourVerifier(verifier, services, held);

  const delivery = await eventually(async () => {
    const answer = await services['webhook-dispatcher'].api.get(
      `/management/api/webhook-deliveries?endpoint_id=${id}&state=delivered`,
    );
    return answer.body.content[0].id;
  });
  await webhooks.listDeliveries({ endpoint_id: id, size: 200 });
  await webhooks.getDelivery(delivery);
  await webhooks.replayDelivery(delivery);
  await webhooks.replayFailed(id);
  await webhooks.changeEndpoint(id, { enabled: true, event_types: ['verification.completed'] });
  await webhooks.rotateSecret(id, { overlap_seconds: 60 });
  await webhooks.getEndpoint(id);
  await webhooks.listEndpoints();
  await webhooks.deleteEndpoint(id);
}
