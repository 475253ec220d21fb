import { EventEmitter } from 'node:events';
import {
  Agent,
  CacheModule,
  ConsoleLogger,
  InjectionSymbols,
  InMemoryLruCache,
  Kms,
  LogLevel,
} from '@credo-ts/core';
import { MemoryKeys } from './memory-keys.js';
import { MemoryRecords } from './memory-records.js';

/**
 * Credo as it is published. An application supplies only the places for records and keys, which are in memory here.
 * @param {{ modules: object, allowInsecureHttpUrls: boolean }} options
 * @returns {Promise<Agent>}
 */
export async function startAgent({ modules, allowInsecureHttpUrls }) {
  const records = new MemoryRecords();
  const agent = new Agent({
    config: {
      allowInsecureHttpUrls,
      autoUpdateStorageOnStartup: true,
      logger: new ConsoleLogger(LogLevel.off),
    },
    dependencies: { fetch, EventEmitterClass: EventEmitter, FileSystem: class {}, WebSocketClass: class {} },
    modules: {
      records: {
        register: (container) => container.registerInstance(InjectionSymbols.StorageService, records),
      },
      kms: new Kms.KeyManagementModule({ backends: [new MemoryKeys()] }),
      cache: new CacheModule({ cache: new InMemoryLruCache({ limit: 500 }) }),
      ...modules,
    },
  });
  await agent.initialize();
  return agent;
}
