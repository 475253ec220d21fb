import { setTimeout as sleep } from 'node:timers/promises';
import { VCT } from '../credentials';
import { call, type Call, JSON_TYPE } from '../http';
import { printTable, show } from '../report';
import type { Bench } from './section';

const BURST = 1000;
const RECOVERY_MS = 10_000;

/** Sends them all at once. A request that gets no answer has the status 0. */
async function sendAtOnce(count: number, url: string, request: Call): Promise<string[]> {
  const start = performance.now();
  const answers = await Promise.all(
    Array.from({ length: count }, () => call(url, request).catch(() => undefined)),
  );
  const lastMs = performance.now() - start;
  const statuses = answers.map((answer) => answer?.status ?? 0);
  const counts = [...new Set(statuses)].map(
    (one) => `${statuses.filter((other) => other === one).length} × ${one}`,
  );
  return [counts.join(', '), show(lastMs)];
}

/** The timing that the tests leave out: how soon a burst is served, and how soon a frozen store shows as 503. */
export async function outages({ product, machine }: Bench): Promise<void> {
  const credentials = [{ id: 'a', format: 'dc+sd-jwt', meta: { vct_values: [VCT] } }];
  const body = JSON.stringify({ accepted_issuer_dids: [product.issuer.did], dcql_query: { credentials } });
  const verifications = `${product.urls['verifier-management']}/management/api/verifications`;
  const create: Call = { method: 'POST', headers: { ...product.headers, ...JSON_TYPE }, body };
  const whileFrozen = async (store: string, url: string, request: Call): Promise<string[]> => {
    const pid = machine.pids()[store];
    if (!pid) throw new Error(`There is no process "${store}".`);
    process.kill(pid, 'SIGSTOP');
    const figures = await sendAtOnce(20, url, request).finally(() => process.kill(pid, 'SIGCONT'));
    return sleep(RECOVERY_MS, figures);
  };

  const nonces = `${product.urls.issuer}/oid4vci/api/nonce`;
  printTable(
    'Bursts and outages',
    ['Requests at once', 'Answers', 'The last came after, ms'],
    [
      ['New verifications', ...(await sendAtOnce(BURST, verifications, create))],
      ['New verifications, MongoDB frozen', ...(await whileFrozen('mongodb', verifications, create))],
      ['Nonces, Redis frozen', ...(await whileFrozen('redis', nonces, { method: 'POST' }))],
    ],
  );
}
