import { setTimeout as sleep } from 'node:timers/promises';
import { CLAIMS, VCT } from '../credentials';
import { call, type Call, JSON_TYPE, succeed } from '../http';
import { percentile, printTable, show } from '../report';
import { runRound } from '../rounds';
import { residentMb } from '../usage';
import type { Bench } from './section';

const SERVICE = 'verifier-management';
const SECONDS = 20;
const MAX_OPEN_REQUESTS = 8000;

interface Flood {
  offered: number;
  served: number[];
  shed: number;
  other: number;
}

/** Sends on a schedule, whatever becomes of the requests before, as many independent callers do. */
async function flood(url: string, request: Call, perSecond: number): Promise<Flood> {
  const result: Flood = { offered: 0, served: [], shed: 0, other: 0 };
  const open = new Set<Promise<void>>();
  const send = async (): Promise<void> => {
    const sentAt = performance.now();
    const answer = await call(url, request).catch(() => undefined);
    if (answer?.status === 200) result.served.push(performance.now() - sentAt);
    else if (answer?.status === 503 && answer.retryAfter) result.shed++;
    else result.other++;
  };
  for (const start = performance.now(); performance.now() - start < SECONDS * 1000;) {
    await sleep(2);
    const due = (perSecond * (performance.now() - start)) / 1000;
    for (; result.offered < due && open.size < MAX_OPEN_REQUESTS; result.offered++) {
      const sent: Promise<void> = send().finally(() => open.delete(sent));
      open.add(sent);
    }
  }
  await Promise.all(open);
  return result;
}

/** Ten times what the service can take. The request is a costly one, or this machine could not send that many. */
export async function overload({ product, machine }: Bench): Promise<void> {
  const claims = Object.keys(CLAIMS).map((name) => ({ path: [name] }));
  const credentials = Array.from({ length: 50 }, (_, id) => ({
    id: String(id),
    format: 'dc+sd-jwt',
    meta: { vct_values: [VCT] },
    claims,
  }));
  const body = JSON.stringify({ accepted_issuer_dids: [product.issuer.did], dcql_query: { credentials } });
  const url = `${product.urls[SERVICE]}/management/api/verifications`;
  const request: Call = { method: 'POST', headers: { ...product.headers, ...JSON_TYPE }, body };
  const workload = { flow: () => Promise.resolve(() => succeed(url, request)), count: 1500, processes: [] };

  await runRound(machine, workload);
  const before = await runRound(machine, workload);
  const { offered, served, shed, other } = await flood(url, request, 10 * before.perSecond);
  const after = await runRound(machine, workload);
  printTable(
    `Overload of ${SERVICE}, for ${SECONDS} s`,
    ['What', 'Figure'],
    [
      ['Served a second before', show(before.perSecond)],
      ['Offered a second', show(offered / SECONDS)],
      ['Served, and their p99 in ms', `${served.length}, ${show(percentile(served, 0.99))}`],
      ['Shed with 503 and Retry-After', String(shed)],
      ['Any other outcome', String(other)],
      ['Peak resident memory, MB', show(residentMb(machine.pids()[SERVICE] ?? 0, 'VmHWM'))],
      ['Served a second right after', show(after.perSecond)],
    ],
  );
}
