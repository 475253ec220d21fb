// The cluster tests' business system, wallet and site. It runs in a pod, and takes one command on each line.
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { listAll, verifierClient } from '@svc-trust/client';
import { parseCertificates } from '@svc-trust/crypto';
import { ecosystemInCluster } from '@svc-trust/evaluate';
import {
  offerCredential,
  provideStatusList,
  Receiver,
  revoke,
  verify,
  vouchForIssuer,
  withMongodb,
} from '@svc-trust/stack';
import { collect, present, readRequest } from '@svc-trust/wallet';
import * as oidc from 'openid-client';
import { Browser } from '../sign-in/browser';

const { DOMAIN, MANAGEMENT_API_KEYS } = process.env;
const ecosystem = ecosystemInCluster();
const wallet = new Map();
let traffic;

async function issue(statusList) {
  const offer = await offerCredential(ecosystem, statusList ?? (await provideStatusList(ecosystem)));
  wallet.set(offer.management_id, await collect(offer.offer_deeplink));
  return offer.management_id;
}

/** The path goes out as it is given: fetch would resolve its dots first. */
async function get({ origin, path, key = '' }) {
  const request = origin.startsWith('https') ? httpsRequest : httpRequest;
  const headers = key ? { authorization: `Bearer ${process.env[key]}` } : {};
  const [answer] = await once(request(origin, { path, headers }).end(), 'response');
  return { origin, path, status: answer.statusCode, body: await text(answer) };
}

/** Issues, verifies, revokes and verifies again, with no retry. Returns what stops it and reports. */
async function startTraffic() {
  const receiver = await Receiver.register(ecosystem, 'traffic');
  const statusList = await provideStatusList(ecosystem);
  const [failures, announced] = [[], []];
  let [running, rounds] = [true, 0];
  const round = async () => {
    const id = await issue(statusList);
    announced.push(`${id} ISSUED`, (await verify(ecosystem, wallet.get(id), null)).id);
    await revoke(ecosystem, id);
    announced.push(`${id} REVOKED`, (await verify(ecosystem, wallet.get(id), 'credential_revoked')).id);
    const page = await fetch(`https://portal.${DOMAIN}/directory`);
    if (!page.ok) throw new Error(`the portal answered ${page.status}`);
    await page.text();
    rounds++;
  };
  const clients = [0, 1].map(async () => {
    for (; running; await sleep(100))
      await round().catch((error) => failures.push(`${new Date().toISOString()} ${error.message}`));
  });
  setTimeout(() => (running = false), 15 * 60_000).unref();
  return async () => {
    running = false;
    await Promise.all(clients);
    const lost = [];
    await Promise.all(
      announced.map((subject) =>
        receiver.eventFor(subject, undefined, 90_000).catch(() => lost.push(subject)),
      ),
    );
    await receiver.close();
    return { rounds, webhooks: announced.length, failures, lost };
  };
}

/** As the site of docs/examples/sign-in.json. Returns the ID token's claims. */
async function signIn(id, secret) {
  const url = `https://sign-in.${DOMAIN}`;
  const client = await oidc.discovery(new URL(url), 'intranet', secret);
  const pkceCodeVerifier = oidc.randomPKCECodeVerifier();
  const browser = new Browser(url);
  const { link } = await browser.go(
    oidc.buildAuthorizationUrl(client, {
      redirect_uri: 'http://localhost:4180/oauth2/callback',
      scope: 'openid profile',
      code_challenge: await oidc.calculatePKCECodeChallenge(pkceCodeVerifier),
      code_challenge_method: 'S256',
    }),
  );
  const { site } = await browser.go((await present(await readRequest(link), wallet.get(id))).redirectUri);
  return (await oidc.authorizationCodeGrant(client, site, { pkceCodeVerifier })).claims();
}

/** At another release's verifier, which the wallet knows only by its authority. */
async function presentToCertified(id, url, authority) {
  const verifier = verifierClient({ url, apiKey: MANAGEMENT_API_KEYS });
  const created = await verifier.createVerification({
    profile: 'oid4vp-1.0',
    client_id_prefix: 'x509_hash',
    accepted_issuer_dids: [ecosystem.issuerDid],
    dcql_query: { credentials: [{ id: 'id', format: 'dc+sd-jwt', meta: { vct_values: ['demo-id-v1'] } }] },
  });
  const request = await readRequest(created.verification_deeplink, {
    trustedCertificates: parseCertificates(authority),
  });
  await present(request, wallet.get(id));
  return [
    new URL(created.verification_deeplink).searchParams.get('client_id'),
    (await verifier.waitForResult(created.id)).state,
  ];
}

/** Step 2 of a restore. */
async function closeStatusLists() {
  const { issuer, trustList } = ecosystem.apis;
  for (const { id } of await listAll(issuer.listStatusLists))
    await issuer.changeStatusListKey(id, { closed: true });
  for (const { id } of await listAll(trustList.listStatusLists))
    await trustList.closeStatusList(id, { closed: true });
}

const inEachDatabase = (url, use) =>
  withMongodb(url, async (client) => {
    const { databases } = await client.db('admin').admin().listDatabases();
    const ours = databases.filter(({ name }) => !['admin', 'config', 'local'].includes(name));
    return Promise.all(ours.map(({ name }) => use(client.db(name))));
  });

const commands = {
  get: (requests) => Promise.all(requests.map(get)),
  vouch: () => vouchForIssuer(ecosystem),
  issue,
  revoke: (id) => revoke(ecosystem, id),
  revokeUnrecorded: async (id) => {
    const { uri, idx } = wallet.get(id)[0].credential.claims.status.status_list;
    const list = (await listAll(ecosystem.apis.issuer.listStatusLists)).find(
      ({ statusRegistryUrl }) => statusRegistryUrl === uri,
    );
    await ecosystem.apis.issuer.revokeEntries(list.id, { indexes: [idx] });
  },
  verify: async (id, expectedCode) => (await verify(ecosystem, wallet.get(id), expectedCode)).state,
  startTraffic: async () => void (traffic = await startTraffic()),
  stopTraffic: () => traffic(),
  signIn,
  presentToCertified,
  closeStatusLists,
  countDocuments: async (url, names) =>
    (
      await inEachDatabase(url, (db) =>
        Promise.all(names.map((name) => db.collection(name).countDocuments())),
      )
    )
      .flat()
      .reduce((a, b) => a + b),
  dropDatabases: (url) => inEachDatabase(url, (db) => db.dropDatabase()),
};

for await (const line of createInterface(process.stdin)) {
  const [name, ...args] = JSON.parse(line);
  const answer = await commands[name](...args).then(
    (result) => ({ result }),
    (error) => ({ error: `${name}: ${error.message}` }),
  );
  console.log(JSON.stringify(answer));
}
