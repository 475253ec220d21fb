// What `helm test` runs: each service has a ready replica that can use all its stores, and guards /management.
import { lookup } from 'node:dns/promises';
import { isIPv6 } from 'node:net';

const get = (url) => fetch(url, { signal: AbortSignal.timeout(10_000) });

async function check({ host, guarded }) {
  const replicas = await lookup(`${host}-operations`, { all: true });
  const reports = await Promise.all(
    replicas.map(({ address }) =>
      get(`http://${isIPv6(address) ? `[${address}]` : address}:9090/health/ready`).then(
        (answer) => answer.json(),
        () => ({ status: 'unreachable' }),
      ),
    ),
  );
  const isWhole = ({ status, dependencies }) =>
    status === 'ready' && !Object.values(dependencies).includes('down');
  if (!reports.some(isWhole))
    throw new Error(`no replica is ready with all its stores: ${JSON.stringify(reports)}`);
  const { status } = await get(`http://${host}/management/api`);
  if (guarded && status !== 401) throw new Error(`/management answers ${status} without a key, not 401`);
}

for (const service of JSON.parse(process.env.SERVICES)) {
  try {
    await check(service);
    console.log(`ok      ${service.host}`);
  } catch (error) {
    console.log(`FAILED  ${service.host}: ${error.cause?.message ?? error.message}`);
    process.exitCode = 1;
  }
}
