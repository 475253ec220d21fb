import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, describe } from '@jest/globals';
import { installedProgram, Ports, rabbitmq, redis, Supervisor } from '@svc-trust/stack';
import { Redis } from 'ioredis';
import { scratchDirectory, scratchFile } from './test-run';

/** A `describe` that is skipped where the store runs in Docker or elsewhere, except in CI. */
export const describeWithOwn = (store) =>
  process.env.REQUIRE_TEST_TOOLS || installedProgram({ rabbitmq, redis }[store]) ? describe : describe.skip;

/** Servers that a test may set up as it likes, apart from those that all tests share. */
export function useOwnStores() {
  const [ports, supervisor] = [new Ports(), new Supervisor({ directory: scratchDirectory('stack-') })];
  const clients = [];
  let count = 0;
  afterAll(async () => {
    for (const client of clients) client.disconnect();
    await supervisor.stop();
  });

  return {
    /** `lines` are those of its configuration file. */
    async redis(lines = [], { password, isSentinel } = {}) {
      const name = `redis-${count++}`;
      const [port, busPort] = [await ports.take(name), await ports.take(`${name}-bus`)];
      const own = [
        'bind 127.0.0.1',
        `port ${port}`,
        `dir "${scratchDirectory()}"`,
        'save ""',
        `cluster-port ${busPort}`,
      ];
      if (password) own.push(`requirepass ${password}`, `masterauth ${password}`);
      const client = new Redis({ host: '127.0.0.1', port, password, retryStrategy: () => 50 }).on(
        'error',
        () => undefined,
      );
      clients.push(client);
      await supervisor.start({
        name,
        command: installedProgram(redis),
        args: [scratchFile([...own, ...lines].join('\n')), ...(isSentinel ? ['--sentinel'] : [])],
        isReady: async () => client.status === 'ready',
      });
      return { port, busPort, client, address: `127.0.0.1:${port}`, stop: () => supervisor.stop([name]) };
    },

    async rabbitmq() {
      const [program, port] = [installedProgram(rabbitmq), await ports.take('rabbitmq')];
      const url = rabbitmq.urlAt(port);
      const isReady = () => rabbitmq.probe(url).then(() => true);
      await rabbitmq.run({ program, port, dataDirectory: scratchDirectory(), ports, supervisor }, isReady);
      const { command, env } = supervisor.specOf('rabbitmq');
      return {
        url,
        control: (...args) => promisify(execFile)(join(dirname(command), 'rabbitmqctl'), args, { env }),
      };
    },
  };
}
