import { Redis } from 'ioredis';
import { LOOPBACK } from '../ports';
import type { Store } from './store';

export const redis: Store = {
  name: 'redis',
  title: 'Redis',
  setting: 'REDIS_URL',
  program: 'redis-server',
  condaPackage: 'redis-server>=7,<9',
  urlAt: (port) => `redis://${LOOPBACK}:${port}`,
  probe: (url) =>
    new Promise((resolve, reject) => {
      const client = new Redis(url, {
        retryStrategy: () => null,
        connectTimeout: 3000,
        commandTimeout: 3000,
      });
      client
        .on('error', reject)
        .ping()
        .then(() => resolve(), reject)
        .finally(() => client.disconnect());
    }),
  run: ({ program, port, dataDirectory, supervisor }, isReady) =>
    supervisor.start({
      name: 'redis',
      command: program,
      // Nothing is saved: a snapshot could bring a used nonce back.
      args: [
        '--bind',
        LOOPBACK,
        '--port',
        String(port),
        '--dir',
        dataDirectory,
        '--save',
        '',
        '--appendonly',
        'no',
      ],
      isReady,
    }),
};
