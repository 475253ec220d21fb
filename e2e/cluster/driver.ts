// The cluster test's business system and wallet. It runs in a pod, so that its calls take the ways that users' calls do.
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  clientsOf,
  offerCredential,
  provideStatusList,
  Receiver,
  revoke,
  runTrustLoop,
  verify,
} from '@svc-trust/stack';
import { collect } from '@svc-trust/wallet';

const { MANAGEMENT_API_KEYS, TRUST_LIST_API_KEYS, ISSUER_ID, TRUST_ANCHOR_DID, DOMAIN, RELEASE } =
  process.env;
const ecosystem = {
  apis: clientsOf((service) => ({
    url: `http://${RELEASE}-${service}`,
    apiKey: service === 'trust-list' ? TRUST_LIST_API_KEYS : MANAGEMENT_API_KEYS,
  })),
  issuerDid: ISSUER_ID,
  anchor: { did: TRUST_ANCHOR_DID, trust_registry_uri: `https://trust.${DOMAIN}` },
  allowInsecureLoopback: false,
  receiver: { address: '0.0.0.0', port: 8000, host: 'business-system' },
};

/** The path goes out as it is given: fetch would resolve its dots first. */
async function get({ origin, path, key = '' }) {
  const request = origin.startsWith('https') ? httpsRequest : httpRequest;
  const headers = key ? { authorization: `Bearer ${process.env[key]}` } : {};
  const [answer] = await once(request(origin, { path, headers }).end(), 'response');
  return { origin, path, status: answer.statusCode, body: await text(answer) };
}

/** Issues, verifies, revokes and verifies again, with no retry, until stdin closes. */
async function traffic() {
  const receiver = await Receiver.register(ecosystem, 'traffic');
  const statusList = await provideStatusList(ecosystem);
  const [failures, announced] = [[], []];
  let [running, rounds] = [true, 0];
  const round = async () => {
    const { management_id: id, offer_deeplink: deeplink } = await offerCredential(ecosystem, statusList);
    const held = await collect(deeplink);
    announced.push(`${id} ISSUED`, (await verify(ecosystem, held, null)).id);
    await revoke(ecosystem, id);
    announced.push(`${id} REVOKED`, (await verify(ecosystem, held, 'credential_revoked')).id);
    const page = await fetch(`https://portal.${DOMAIN}/directory`);
    if (!page.ok) throw new Error(`the portal answered ${page.status}`);
    await page.text();
    rounds++;
  };
  const clients = [0, 1].map(async () => {
    for (; running; await sleep(100))
      await round().catch((error) => failures.push(`${new Date().toISOString()} ${error.message}`));
  });
  console.log('running');
  setTimeout(() => (running = false), 15 * 60_000).unref();
  await text(process.stdin);
  running = false;
  await Promise.all(clients);
  const lost = [];
  await Promise.all(
    announced.map((subject) => receiver.eventFor(subject, undefined, 90_000).catch(() => lost.push(subject))),
  );
  await receiver.close();
  return { rounds, webhooks: announced.length, failures, lost };
}

const [command, argument] = process.argv.slice(2);
if (command === 'loop') await runTrustLoop(ecosystem, new AbortController().signal);
else
  console.log(
    JSON.stringify(await (command === 'get' ? Promise.all(JSON.parse(argument).map(get)) : traffic())),
  );
