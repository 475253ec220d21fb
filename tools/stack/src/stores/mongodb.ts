import { MongoClient, MongoServerError } from 'mongodb';
import { LOOPBACK } from '../ports';
import type { Store } from './store';

const REPLICA_SET = 'rs0';
const NOT_YET_INITIALIZED = 94;

export async function withMongodb<Result>(
  url: string,
  use: (client: MongoClient) => Promise<Result>,
): Promise<Result> {
  const client = new MongoClient(url, { serverSelectionTimeoutMS: 3000, minHeartbeatFrequencyMS: 100 });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

/** Makes the server a replica set of one, which gives majority writes their meaning. */
async function formReplicaSet(client: MongoClient): Promise<void> {
  const admin = client.db('admin');
  const { parsed } = (await admin.command({ getCmdLineOpts: 1 })) as { parsed: { net?: { port?: number } } };
  const members = [{ _id: 0, host: `${LOOPBACK}:${parsed.net?.port ?? 27017}` }];
  try {
    const { config } = (await admin.command({ replSetGetConfig: 1 })) as {
      config: { members: typeof members };
    };
    // The port has moved since the last run.
    if (config.members[0]?.host !== members[0]?.host)
      await admin.command({ replSetReconfig: { ...config, members }, force: true });
  } catch (error) {
    if (!(error instanceof MongoServerError) || error.code !== NOT_YET_INITIALIZED) throw error;
    await admin.command({ replSetInitiate: { _id: REPLICA_SET, members } });
  }
}

export const mongodb: Store = {
  name: 'mongodb',
  title: 'MongoDB',
  setting: 'MONGODB_URL',
  program: 'mongod',
  condaPackage: 'mongodb>=7,<9',
  urlAt: (port) => `mongodb://${LOOPBACK}:${port}/?directConnection=true`,
  probe: (url) =>
    withMongodb(url, async (client) => {
      const { isWritablePrimary } = await client.db('admin').command({ hello: 1 });
      if (!isWritablePrimary) throw new Error('it is not a writable primary');
    }),
  initialise: (url) => withMongodb(url, formReplicaSet),
  run: ({ program, port, dataDirectory, supervisor }, isReady) =>
    supervisor.start({
      name: 'mongodb',
      command: program,
      args: [
        `--dbpath=${dataDirectory}`,
        `--bind_ip=${LOOPBACK}`,
        `--port=${port}`,
        `--replSet=${REPLICA_SET}`,
        '--nounixsocket',
        '--wiredTigerCacheSizeGB=0.5',
        '--oplogSize=256',
        '--quiet',
        // There is no other member to hand over to, so there is nothing to wait for at shutdown.
        '--setParameter=shutdownTimeoutMillisForSignaledShutdown=0',
      ],
      isReady,
    }),
};
