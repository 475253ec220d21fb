import { beforeAll, expect, test } from '@jest/globals';
import { createOffer, describeWithOwn, eventually, times, useOwnStores, useStack } from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const password = 'a-password';
const stack = useStack();
const stores = useOwnStores();

describeWithOwn('redis')('Redis in other forms', () => {
  let issuer;
  beforeAll(async () => {
    issuer = await stack.issuer({ RATE_LIMIT_PER_MINUTE: '100000' });
  });

  const urlOf = (...servers) => servers.map(({ address }) => `redis://:${password}@${address}`).join();
  const becomes = (state) =>
    eventually(async () => expect(await issuer.dependencies()).toMatchObject({ redis: state }));
  async function expectIssuing() {
    await becomes('up');
    const held = await times(8, async () => collect((await createOffer(issuer)).deeplink));
    expect(held.flat()).toHaveLength(8);
  }

  test.each([
    ['a replica', (other) => ['REPLICAOF', '127.0.0.1', other.port], ['REPLICAOF', 'NO', 'ONE'], /READONLY/],
    ['a full server', () => ['CONFIG', 'SET', 'maxmemory', '1'], ['CONFIG', 'SET', 'maxmemory', '0'], /OOM/],
  ])('%s counts as down, with its cause, until it takes writes', async (_, spoil, fix, cause) => {
    const [server, other] = await times(2, () => stores.redis([], { password }));
    await server.client.call(...spoil(other));
    await issuer.restart({ REDIS_URL: urlOf(server) });
    expect(await issuer.dependencies()).toMatchObject({ redis: 'down' });
    expect(await issuer.run('--doctor')).toEqual({ code: 1, stdout: expect.stringMatching(cause) });
    await eventually(() => expect(issuer.log()).toMatch(cause));
    await server.client.call(...fix);
    await expectIssuing();
  });

  test('Sentinels lead to the primary, and to the next one after a failover', async () => {
    const primary = await stores.redis(['repl-diskless-sync-delay 0'], { password });
    const replica = await stores.redis([`replicaof 127.0.0.1 ${primary.port}`], { password });
    await eventually(async () =>
      expect(await replica.client.info('replication')).toContain('master_link_status:up'),
    );
    const watch = [
      `monitor main 127.0.0.1 ${primary.port} 1`,
      `auth-pass main ${password}`,
      'down-after-milliseconds main 1000',
    ];
    const sentinel = await stores.redis(
      watch.map((line) => `sentinel ${line}`),
      { isSentinel: true },
    );
    const gone = { address: `127.0.0.1:${await stack.ports.take('unused')}` };
    await issuer.restart({ REDIS_URL: urlOf(gone, sentinel) });
    await expectIssuing();
    expect((await issuer.run('--doctor', { REDIS_SENTINEL_MASTER: 'other' })).stdout).toMatch(
      /REDIS_SENTINEL_MASTER.*\["main"\]/,
    );

    await primary.stop();
    await eventually(async () => expect(await replica.client.info('replication')).toContain('role:master'));
    await expectIssuing();
  });

  test('a Cluster is used from the address of one node, and counts as down without a shard', async () => {
    const nodes = await times(3, () =>
      stores.redis(['cluster-enabled yes', 'cluster-require-full-coverage no'], { password }),
    );
    for (const [index, { client }] of nodes.entries()) {
      await client.call('CLUSTER', 'ADDSLOTSRANGE', index * 5462, Math.min(16_383, index * 5462 + 5461));
      await client.call('CLUSTER', 'MEET', '127.0.0.1', nodes[0].port, nodes[0].busPort);
    }
    for (const { client } of nodes)
      await eventually(async () =>
        expect(await client.call('CLUSTER', 'INFO')).toMatch(/state:ok.*slots_ok:16384/s),
      );
    await issuer.restart({ REDIS_URL: urlOf(nodes[0]) });
    await expectIssuing();
    expect((await issuer.run('--doctor')).code).toBe(0);
    expect(issuer.log()).not.toMatch(/"level":"warn".*Redis/);

    await nodes[2].stop();
    await becomes('down');
  });
});
