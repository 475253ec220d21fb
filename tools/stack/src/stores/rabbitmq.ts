import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { connect } from 'amqplib';
import { isListening, LOOPBACK } from '../ports';
import { findOnPath } from './find-on-path';
import type { LocalRun, Store } from './store';

// Debian's and Fedora's command is a wrapper that switches to the system's own RabbitMQ user.
const UNWRAPPED_SERVER = '/usr/lib/rabbitmq/bin/rabbitmq-server';

async function run(
  { program, port, dataDirectory, ports, supervisor }: LocalRun,
  isReady: () => Promise<boolean>,
): Promise<void> {
  const PATH = `${dirname(program)}${delimiter}${process.env.PATH ?? ''}`;
  const erl = findOnPath('erl', PATH);
  const epmd = findOnPath('epmd', PATH) ?? (erl && join(dirname(realpathSync(erl)), 'epmd'));
  const [epmdPort, distributionPort] = [await ports.take('epmd'), await ports.take('rabbitmq-distribution')];
  const file = (name: string, content: string): string => {
    writeFileSync(join(dataDirectory, name), content);
    return join(dataDirectory, name);
  };
  // Only these variables, so that the settings of another RabbitMQ on this machine stay out.
  const env = {
    PATH,
    LANG: 'C.UTF-8',
    HOME: dataDirectory,
    ERL_EPMD_ADDRESS: LOOPBACK,
    ERL_EPMD_PORT: String(epmdPort),
    ERL_CRASH_DUMP_SECONDS: '0',
    RABBITMQ_NODENAME: 'svc-trust@localhost',
    RABBITMQ_DIST_PORT: String(distributionPort),
    RABBITMQ_MNESIA_BASE: dataDirectory,
    RABBITMQ_LOG_BASE: dataDirectory,
    RABBITMQ_LOGS: '-',
    RABBITMQ_CONF_ENV_FILE: file('rabbitmq-env.conf', ''),
    RABBITMQ_ENABLED_PLUGINS_FILE: file('enabled_plugins', '[].\n'),
    RABBITMQ_CONFIG_FILE: file('rabbitmq.conf', `listeners.tcp.default = ${LOOPBACK}:${port}\n`),
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
      '-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none',
    // This makes the start script exec the server, so that the pid we know is the server's.
    RUNNING_UNDER_SYSTEMD: 'true',
  };
  // Left to itself, Erlang starts its port mapper as a daemon that outlives the stack.
  if (epmd)
    await supervisor.start({
      name: 'epmd',
      command: epmd,
      args: [],
      env,
      isReady: () => isListening(epmdPort),
    });
  const command = program.startsWith('/usr/') && existsSync(UNWRAPPED_SERVER) ? UNWRAPPED_SERVER : program;
  await supervisor.start({ name: 'rabbitmq', command, args: [], env, isReady });
}

export const rabbitmq: Store = {
  name: 'rabbitmq',
  title: 'RabbitMQ',
  setting: 'AMQP_URL',
  program: 'rabbitmq-server',
  condaPackage: 'rabbitmq-server>=4,<5',
  urlAt: (port) => `amqp://guest:guest@${LOOPBACK}:${port}`,
  probe: async (url) => (await connect(url, { timeout: 3000 })).on('error', () => undefined).close(),
  run,
};
