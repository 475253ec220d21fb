import { beforeAll, expect, test } from '@jest/globals';
import {
  createOffer,
  createStatusList,
  dcql,
  eventually,
  PERSON,
  useMockServer,
  useStack,
  verdictOn,
  VERIFICATIONS,
} from '@svc-trust/testing';
import { collect, present, readRequest } from '@svc-trust/wallet';

const stack = useStack();
const [collector, business] = [useMockServer(), useMockServer()];
let issuer, verifier, dispatcher, offer, held;

const spans = () =>
  collector.requests
    .filter(({ headers }) => headers['content-type'] === 'application/json')
    .flatMap(({ body }) => JSON.parse(body).resourceSpans)
    .flatMap(({ resource, scopeSpans }) => {
      const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
      return scopeSpans
        .flatMap((scope) => scope.spans)
        .map((span) => ({ ...span, title: `${service}: ${span.name}` }));
    });

beforeAll(async () => {
  collector.routes.set('/v1/traces', '');
  business.routes.set('*', '');
  const tracing = {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '100',
  };
  await stack.registry(tracing);
  [dispatcher, issuer, verifier] = await Promise.all([
    stack.dispatcher(tracing),
    stack.issuer(tracing),
    stack.verifier(tracing),
  ]);
  await dispatcher.api
    .post('/management/api/webhook-endpoints')
    .send({ url: `${business.url}/events?key=of-the-business` });
  offer = await createOffer(issuer, { status_lists: [(await createStatusList(issuer)).statusRegistryUrl] });
  held = await collect(offer.deeplink);
});

test('one trace shows a submission, its reads, its store operations, its event and its webhook, and no secret', async () => {
  const { body } = await verifier.management.api
    .post(VERIFICATIONS)
    .send({ accepted_issuer_dids: [issuer.identity.did], dcql_query: dcql() });
  const request = await readRequest(body.verification_deeplink, { allowInsecureLoopback: true });
  await present(request, held);

  const trace = await eventually(() => {
    const { traceId } = spans().find(({ title }) => /^verifier-oid4vp: POST .*response-data/.test(title));
    const found = spans().filter((span) => span.traceId === traceId);
    const wanted = [
      /^verifier-oid4vp: GET$/,
      /^verifier-oid4vp: \w+ verifications$/,
      /^verifier-oid4vp: publish verification.completed$/,
      /^webhook-dispatcher: process verification.completed$/,
      /^webhook-dispatcher: deliver webhook$/,
      /^webhook-dispatcher: POST$/,
    ];
    expect(found.map(({ title }) => title)).toEqual(
      expect.arrayContaining(wanted.map((title) => expect.stringMatching(title))),
    );
    return found;
  }, 20_000);
  // The issuer's host must not learn which reads belong to one presentation.
  expect(trace.filter(({ title }) => title.startsWith('registry'))).toEqual([]);
  const ids = trace.map(({ spanId }) => spanId);
  expect(trace.filter(({ parentSpanId }) => !ids.includes(parentSpanId))).toHaveLength(1);
  expect(business.requests.find((each) => each.body.includes(body.id)).headers.traceparent).toContain(
    trace[0].traceId,
  );

  const exported = collector.requests.map((each) => each.body).join();
  const [, code] = /pre-authorized_code":"([^"]+)/.exec(decodeURIComponent(offer.deeplink));
  expect(exported).toContain('/oid4vci/api/token');
  for (const secret of [
    ...Object.values(PERSON),
    code,
    request.nonce,
    body.id,
    'of-the-business',
    'eyJ',
    'Bearer',
  ])
    expect(exported).not.toContain(secret);
});

test('spans go as protobuf by default, and the last ones before the service ends', async () => {
  await issuer.restart({ OTEL_EXPORTER_OTLP_PROTOCOL: '', OTEL_BSP_SCHEDULE_DELAY: '600000' });
  await issuer.api.get('/.well-known/openid-credential-issuer').expect(200);
  await issuer.stop();
  expect(
    collector.requests.find(({ headers }) => headers['content-type'] === 'application/x-protobuf').body,
  ).toContain('openid-credential-issuer');
});

test('a collector that refuses is logged, and fails no request', async () => {
  collector.routes.set('/v1/traces', (_request, response) => response.writeHead(400).end());
  expect(await verdictOn(verifier, held[0])).toBeNull();
  await eventually(() => expect(verifier.wallet.log()).toMatch(/spans/));
});
