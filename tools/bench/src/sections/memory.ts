import { CORE_SERVICES } from '@svc-trust/stack';
import { download, type Flow, verification } from '../flows';
import { printTable, show } from '../report';
import { runRound } from '../rounds';
import { ourIssuance, ourVerifier } from '../setup';
import { residentMb } from '../usage';
import { type Bench, VERIFIER } from './section';

const SLICE = 5000;

/** The peak of each service, once all have been under load. */
export async function memory({ product, machine }: Bench): Promise<void> {
  const { urls, issuer } = product;
  const verifier = await ourVerifier(product);
  const flows: Flow[] = [
    verification(verifier),
    await ourIssuance(product),
    download(verifier.credentials.statusListUrl ?? ''),
    download(`${urls['trust-list']}/api/v1/truststatements/${encodeURIComponent(issuer.did)}`),
    download(`${urls['partner-portal']}/directory`),
  ];
  for (const flow of flows) await runRound(machine, { flow, count: SLICE, processes: [] });
  const shown = new Set<string>([...CORE_SERVICES, 'credo']);
  const rows = Object.entries(machine.pids())
    .filter(([name]) => shown.has(name))
    .map(([name, pid]) => [name, show(residentMb(pid, 'VmHWM'))]);
  printTable('Peak resident memory. Our target is under 250 MB', ['Process', 'MB'], rows);
}

export async function soak({ product, machine }: Bench): Promise<void> {
  const flow = verification(await ourVerifier(product));
  const watched = [...VERIFIER, 'registry-authoring', 'webhook-dispatcher'];
  const rows: string[][] = [];
  for (let done = SLICE; done <= 100_000; done += SLICE) {
    await runRound(machine, { flow, count: SLICE, processes: VERIFIER });
    if (done % 20_000 === 0)
      rows.push([String(done), ...watched.map((name) => show(residentMb(machine.pids()[name] ?? 0)))]);
  }
  printTable('Resident memory as verifications go on, in MB', ['Verifications', ...watched], rows);
}
