// Two replicas of each service behind balancers, on a MongoDB of three members.
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { issuerSettings, onboard, trustListSettings, verifierSettings } from '@svc-trust/client';
import { randomToken } from '@svc-trust/crypto';
import {
  DEMO_METADATA,
  demoMetadataWithEuTypes,
  isListening,
  launchIdentityProvider,
  launchService,
  localUrl,
  LOOPBACK,
  Ports,
  CORE_SERVICES,
  startStores,
  Supervisor,
} from '@svc-trust/stack';
import {
  eventually,
  ForeignCertificate,
  imageProgramSettings,
  OPERATOR_TOKEN,
  scratchDirectory,
  scratchFile,
} from '@svc-trust/testing';
import { MongoClient } from 'mongodb';

export const MEMBERS = ['mongodb', 'mongodb-1', 'mongodb-2'];
export const replicasOf = (service) => [`${service}-0`, `${service}-1`];

/** As a Kubernetes Service does: connections take turns, and one that a replica refuses goes to the other. */
async function balance(port, targets) {
  let turn = 0;
  const forward = (client, untried) => {
    const server = connect(untried[0], LOOPBACK).setNoDelay().unref();
    server.once('error', () => (untried.length > 1 ? forward(client, untried.slice(1)) : client.destroy()));
    server.once('connect', () => {
      server.removeAllListeners('error').on('error', () => undefined);
      client.pipe(server).pipe(client);
      for (const [one, other] of [
        [client, server],
        [server, client],
      ])
        one.once('close', () => other.destroySoon());
    });
  };
  const balancer = createServer({ noDelay: true }, (client) =>
    forward(client.on('error', () => undefined).unref(), turn++ % 2 ? targets : targets.toReversed()),
  );
  await once(balancer.listen(port, LOOPBACK).unref(), 'listening');
}

export class Installation {
  /** The names of the processes that have died and been started again. */
  restarts = [];
  urls = {};
  /** By replica. */
  replicaUrls = {};
  operationsUrls = {};
  #ports = new Ports();
  #directory = scratchDirectory('stack-');
  supervisor = new Supervisor({ directory: this.#directory, onRestart: (name) => this.restarts.push(name) });

  async start() {
    const [programs] = await Promise.all([imageProgramSettings(), this.#startStores()]);
    Object.assign(process.env, programs);
    for (const service of CORE_SERVICES) this.urls[service] = localUrl(await this.#ports.take(service));
    const { urls } = this;
    const registryUrl = urls['registry-authoring'];
    await this.#launch('registry-authoring', { EXTERNAL_URL: registryUrl });
    const register = (name) =>
      onboard({ registryUrl, operatorToken: OPERATOR_TOKEN, name, contactEmail: 'it@example.org' });
    [this.issuer, this.anchor] = [await register('Issuer'), await register('Anchor')];
    const verifier = verifierSettings(await register('Verifier'), urls['verifier-oid4vp']);
    const { portal, signIn, claimsCallback } = await launchIdentityProvider(
      this.supervisor,
      await this.#ports.take('provider'),
      {
        portalUrl: urls['partner-portal'],
        issuerUrl: urls.issuer,
      },
    );
    const signer = await (await ForeignCertificate.root()).issue();
    await this.#launch('issuer', {
      ...issuerSettings(this.issuer, registryUrl, urls.issuer),
      ...signIn,
      ...claimsCallback,
      X509_CERTIFICATE_CHAIN: signer.pem,
      X509_SIGNING_KEY: signer.keyPem,
      METADATA_CONFIG_FILE: scratchFile(demoMetadataWithEuTypes()),
      // So that lists fill up, and are made, in the midst of faults.
      AUTOMATIC_STATUS_LIST_SIZE: '32',
    });
    await this.#launch('trust-list', trustListSettings(this.anchor, registryUrl));
    await this.#launch('verifier-management', verifier.management);
    await this.#launch('verifier-oid4vp', verifier.wallet);
    await this.#launch('webhook-dispatcher', {});
    await this.#launch('partner-portal', {
      ...portal,
      EXTERNAL_URL: urls['partner-portal'],
      REGISTRY_URL: registryUrl,
      TRUST_LIST_URL: urls['trust-list'],
    });
  }

  /** It adds two members to the local stack's replica set of one. */
  async #startStores() {
    const [directory, ports, { supervisor }] = [this.#directory, this.#ports, this];
    const stores = await startStores({ directory, ports, supervisor, signal: new AbortController().signal });
    const first = supervisor.specOf('mongodb');
    if (!first || !supervisor.specOf('redis') || !supervisor.specOf('rabbitmq'))
      throw new Error(
        'The fault test kills its stores, so they must be local processes: not from MONGODB_URL and the like, or Docker.',
      );
    const hosts = [new URL(stores.MONGODB_URL).host];
    for (const name of MEMBERS.slice(1)) {
      const [port, data] = [await ports.take(name), join(directory, 'data', name)];
      mkdirSync(data);
      const args = first.args.map((arg) =>
        arg.replace(/^--port=.*/, `--port=${port}`).replace(/^--dbpath=.*/, `--dbpath=${data}`),
      );
      await supervisor.start({
        ...first,
        name,
        args,
        isReady: () => isListening(port),
      });
      hosts.push(`${LOOPBACK}:${port}`);
    }
    const direct = new MongoClient(stores.MONGODB_URL);
    const admin = direct.db('admin');
    for (const [_id, host] of [...hosts.entries()].slice(1)) {
      await eventually(async () => {
        const { config } = await admin.command({ replSetGetConfig: 1 });
        // Elections come after 3 s and not 10, which only shortens the test.
        const settings = { ...config.settings, electionTimeoutMillis: 3000, heartbeatIntervalMillis: 500 };
        const members = [...config.members.slice(0, _id), { _id, host }];
        await admin.command({
          replSetReconfig: { ...config, version: config.version + 1, members, settings },
        });
      }, 60_000);
    }
    await eventually(
      async () => expect((await admin.command({ replSetGetStatus: 1 })).votingMembersCount).toBe(3),
      120_000,
    );
    await direct.close();
    this.hosts = hosts;
    this.stores = { ...stores, MONGODB_URL: `mongodb://${hosts.join()}/?replicaSet=rs0` };
    this.mongo = new MongoClient(this.stores.MONGODB_URL, { heartbeatFrequencyMS: 1000 });
    this.settings = {
      ...this.stores,
      ...DEMO_METADATA,
      OPERATOR_TOKEN,
      DATA_ENCRYPTION_KEYS: randomToken(),
      ALLOW_INSECURE_LOOPBACK: 'true',
      RATE_LIMIT_PER_MINUTE: '100000',
    };
  }

  async #launch(service, own) {
    const targets = [];
    const launches = [];
    for (const name of replicasOf(service)) {
      const [port, operationsPort] = [
        await this.#ports.take(name),
        await this.#ports.take(`${name}-operations`),
      ];
      targets.push(port);
      [this.replicaUrls[name], this.operationsUrls[name]] = [localUrl(port), localUrl(operationsPort)];
      launches.push({ service, name, port, operationsPort, env: { ...this.settings, ...own } });
    }
    await balance(Number(new URL(this.urls[service]).port), targets);
    await Promise.all(launches.map((launch) => launchService(this.supervisor, launch)));
  }

  async primary() {
    return MEMBERS[this.hosts.indexOf((await this.mongo.db('admin').command({ hello: 1 })).primary)];
  }

  signal(names, signal) {
    for (const name of names) process.kill(this.supervisor.pids[name], signal);
  }

  async stop() {
    await this.mongo?.close();
    await this.supervisor.stop(CORE_SERVICES.flatMap(replicasOf));
    await this.supervisor.stop();
  }
}
