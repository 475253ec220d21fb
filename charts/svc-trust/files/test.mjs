// The last step of `helm test`. It prints what each service's doctor has found, and adds what only a caller can see.
import { lookup } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';

const ignored = JSON.parse(process.env.IGNORED_CHECKS);

const get = (url) => fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(10_000) });

function doctorFindings({ name }) {
  const read = (kind) => readFileSync(`/reports/${name}.${kind}`, 'utf8');
  try {
    return JSON.parse(read('json')).checks;
  } catch {
    return [{ check: 'doctor', ok: false, detail: `it gave no report: ${read('log').slice(-500)}` }];
  }
}

async function checkReplicas({ host }) {
  const replicas = await lookup(`${host}-operations`, { all: true }).catch(() => []);
  if (replicas.length === 0) throw new Error('it has no pod; is the release stopped?');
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
  const whole = reports.filter(isWhole).length;
  if (whole === 0) throw new Error(`none is ready with all that it depends on: ${JSON.stringify(reports)}`);
  return `${whole} of ${reports.length} are ready`;
}

async function checkGuard({ host }) {
  const { status } = await get(`http://${host}/management/api`);
  if (status !== 401) throw new Error(`it answers ${status} without a key, not 401`);
  return 'it needs a key';
}

/** A service's doctor checks its EXTERNAL_URL. This is for one that has none. */
async function checkPublicPath({ publicHost, probePath }) {
  const url = `https://${publicHost}${probePath}`;
  const answer = await get(url);
  if (answer.status !== 200 || (await answer.text()) !== '[]')
    throw new Error(`something else answers at ${url}, with HTTP ${answer.status}`);
  return 'it reaches this service';
}

async function checkNothingExposed({ publicHost }) {
  // A host that cannot be reached exposes nothing, and fails another check.
  const answer = await get(`https://${publicHost}/management/api`).catch(() => undefined);
  if (answer?.headers.has('x-request-id') && /json/.test(answer.headers.get('content-type')))
    throw new Error(`https://${publicHost}/management reaches the service; route only its public paths`);
  return '/management is not among them';
}

const finding = (check, run, service) =>
  run(service).then(
    (detail) => ({ check, ok: true, detail }),
    (error) => ({ check, ok: false, detail: error.cause?.message ?? error.message }),
  );

for (const service of JSON.parse(process.env.SERVICES)) {
  const { host, managed, guarded, publicHost, probePath } = service;
  const own = [
    finding('replicas', checkReplicas, service),
    guarded && finding('/management', checkGuard, service),
    probePath && finding('public address', checkPublicPath, service),
    managed && publicHost && finding('public paths', checkNothingExposed, service),
  ];
  const findings = [...doctorFindings(service), ...(await Promise.all(own.filter(Boolean)))];
  const fails = ({ ok, check }) => !ok && !ignored.includes(check);
  console.log(`${findings.some(fails) ? 'FAILED' : 'ok    '}  ${host}`);
  for (const each of findings) {
    const verdict = fails(each) ? 'FAIL' : each.ok && !each.warning ? 'ok  ' : 'warn';
    console.log(
      `  ${verdict}  ${each.check}: ${each.detail}${each.remedy ? `\n        Remedy: ${each.remedy}` : ''}`,
    );
  }
  if (findings.some(fails)) process.exitCode = 1;
}
