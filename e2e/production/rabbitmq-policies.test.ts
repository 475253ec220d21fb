import { beforeAll, expect, test } from '@jest/globals';
import { topologyOf } from '@svc-trust/events';
import {
  createOffer,
  describeWithOwn,
  eventually,
  TcpProxy,
  times,
  useMockServer,
  useOwnStores,
  useStack,
} from '@svc-trust/testing';

const stack = useStack();
const stores = useOwnStores();
const business = useMockServer();

describeWithOwn('rabbitmq')('a policy that drops messages', () => {
  let rabbitmq, mongodb, issuer, dispatcher;
  beforeAll(async () => {
    [rabbitmq, mongodb] = [await stores.rabbitmq(), await TcpProxy.to(stack.stores.MONGODB_URL)];
    issuer = await stack.issuer({ AMQP_URL: rabbitmq.url });
    dispatcher = await stack.dispatcher({ AMQP_URL: rabbitmq.url, MONGODB_URL: mongodb.url });
    business.routes.set('*', '');
    await dispatcher.api.post('/management/api/webhook-endpoints').send({ url: business.url }).expect(201);
  });

  const kept = () => stack.db.collection('issuer_offers_unreceipted_events').countDocuments();

  test.each([{ 'max-length': 5, overflow: 'drop-head' }, { 'message-ttl': 100 }, { 'delivery-limit': 0 }])(
    '%j loses no event',
    async (policy) => {
      const { queue } = topologyOf(stack.namespace);
      await rabbitmq.control(
        'set_policy',
        'lossy',
        `^${queue}$`,
        JSON.stringify(policy),
        '--apply-to',
        'queues',
      );
      // The dispatcher can store nothing, and returns what it has taken when it ends.
      if ('delivery-limit' in policy) mongodb.cut();
      else await dispatcher.stop();
      const offers = await times(30, () => createOffer(issuer));
      await Promise.all(offers.map((offer) => offer.patch('CANCELLED').expect(200)));
      await eventually(async () => expect(await kept()).toBe(30));
      expect(await issuer.metric('svc_events_unreceipted_oldest_age_seconds')).toBeGreaterThanOrEqual(0);

      // The events survive their publisher too.
      await dispatcher.stop();
      mongodb.restore();
      await issuer.crash();
      await dispatcher.restart();
      await eventually(async () => {
        const announced = business.requests.map(({ body }) => JSON.parse(body).management_id);
        expect(offers.map(({ id }) => announced.filter((one) => one === id).length)).toEqual(
          Array(30).fill(1),
        );
        expect(await kept()).toBe(0);
      });
      expect(await issuer.metric('svc_events_repeated_total')).toBeGreaterThan(0);
    },
    120_000,
  );
});
