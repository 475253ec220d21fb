import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from '@svc-trust/encoding';
import { trustedPolicy } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { type ListSource, TrustedList } from '@svc-trust/trust';
import type { Db } from 'mongodb';
import { Gauge } from 'prom-client';
import { openArchive } from './archive';
import { download } from './download';
import type { RefreshValues } from './settings';

const PAUSE_MS = 1000;
const FIRST_READ_WAIT_MS = 5000;

/** Each list is refreshed by itself, so that one which hangs or fails holds up no other. */
export async function openTrustedLists(
  context: ServiceContext<RefreshValues>,
  db: Db,
  owner: string,
  sources: readonly ListSource[] = [],
): Promise<Map<string, TrustedList>> {
  const { settings, outbound, registries } = context;
  const fetch = outbound.fetchUnder(trustedPolicy);
  const lists = new Map<string, TrustedList>();
  const firstReads: Promise<void>[] = [];
  for (const source of sources) {
    const list = new TrustedList(source, {
      download: () => download(source, fetch),
      archive: await openArchive(db, owner, source),
      now: () => registries.now(),
      refreshMs: settings.TRUST_REFRESH_INTERVAL_SEC * 1000,
    });
    lists.set(source.name, list);
    firstReads.push(keepFresh(context, list));
  }
  if (lists.size === 0) return lists;
  addMetrics(context, [...lists.values()]);
  // A new replica should not refuse what the others accept, and a list's host must not keep it from starting.
  await Promise.race([Promise.all(firstReads), sleep(FIRST_READ_WAIT_MS, undefined, { ref: false })]);
  return lists;
}

/** Resolves after the first attempt. */
function keepFresh(context: ServiceContext, list: TrustedList): Promise<void> {
  const { name } = list.source;
  let reported = '';
  return new Promise((attempted) =>
    context.repeat(`reading the trusted list ${quote(name)}`, PAUSE_MS, async () => {
      if (list.isDue) await list.refresh().finally(attempted);
      const skipped = list.skipped.join('; ');
      if (skipped && skipped !== reported)
        context.log.warn('a trusted list has certificates that are left out', { list: name, skipped });
      reported = skipped;
      if (list.fault) throw new Error(list.fault);
    }),
  );
}

function addMetrics({ metrics }: ServiceContext, lists: TrustedList[]): void {
  const addGauge = (name: string, help: string, read: (list: TrustedList) => number): void => {
    const gauge: Gauge<'list'> = new Gauge({
      name,
      help,
      labelNames: ['list'],
      registers: [metrics],
      collect: () => lists.forEach((list) => gauge.set({ list: list.source.name }, read(list))),
    });
  };
  addGauge(
    'svc_trusted_list_stale',
    '1 while a trusted list is past its next update, or has never been read',
    (list) => Number(!list.isUsable),
  );
  addGauge(
    'svc_trusted_list_refresh_failing',
    '1 while the last attempt to read a trusted list has failed',
    (list) => Number(list.fault !== undefined),
  );
}
