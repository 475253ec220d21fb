import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, expect } from '@jest/globals';
import { issuerSettings, onboard, trustListSettings, verifierSettings } from '@svc-trust/client';
import {
  DEMO_METADATA,
  demoMetadataWithEuTypes,
  dropNamespace,
  launchIdentityProvider,
  launchService,
  localUrl,
  Ports,
  Supervisor,
} from '@svc-trust/stack';
import { MongoClient } from 'mongodb';
import supertest from 'supertest';
import { eventually } from './eventually';
import { ForeignCertificate } from './foreign-authority';
import { imageProgram } from './image-programs';
import { scratchDirectory, scratchFile, testRun } from './test-run';

export const OPERATOR_TOKEN = 'the-operator-token-of-the-tests';

/** The images' programs as processes of their own, on the run's real stores, under a namespace of their own. */
export class TestStack {
  namespace = `test-${randomBytes(5).toString('hex')}`;
  stores = testRun().stores;
  ports = new Ports();
  #storageKey = randomBytes(32).toString('base64');
  #crashes = new Set();
  #names = [];
  #supervisor = new Supervisor({
    directory: scratchDirectory('stack-'),
    onRestart: (name) => this.#crashes.add(name),
  });
  #mongo = new MongoClient(this.stores.MONGODB_URL);
  #registry;
  #providers = [];

  get db() {
    return this.#mongo.db(this.namespace);
  }

  /** What every service needs. */
  get settings() {
    return {
      ...this.stores,
      STORE_NAMESPACE: this.namespace,
      MONGODB_DATABASE: this.namespace,
      DATA_ENCRYPTION_KEYS: this.#storageKey,
      ALLOW_INSECURE_LOOPBACK: 'true',
      RATE_LIMIT_PER_MINUTE: '0',
      // The services of one test file share a database, under many identities.
      REPLACES_IDENTITY: 'any',
    };
  }

  /** `settingsAt` gets the service's own URL. */
  async start(service, settingsAt = () => ({}), givenPort) {
    const name = `${service}-${this.#names.length}`;
    this.#names.push(name);
    const [port, operationsPort] = [
      givenPort ?? (await this.ports.take(name)),
      await this.ports.take(`${name}-operations`),
    ];
    const [url, program] = [localUrl(port), await imageProgram(service)];
    const launch = (changes) =>
      launchService(this.#supervisor, {
        service,
        name,
        port,
        operationsPort,
        program: [program],
        env: { ...DEMO_METADATA, ...this.settings, ...settingsAt(url), ...changes },
      });
    await launch({});
    const operations = supertest(localUrl(operationsPort));
    const stop = () => this.#supervisor.stop([name]);
    return {
      url,
      api: supertest(url),
      operations,
      stop,
      log: () => readFileSync(this.#supervisor.logPath(name), 'utf8'),
      metric: async (metric) =>
        Number(new RegExp(`^${metric}\\S* (\\S+)$`, 'm').exec((await operations.get('/metrics')).text)?.[1]),
      /** Runs the service's program beside it, with its settings and a flag such as --doctor. */
      run: (flag, changes) => {
        const { command, args, env } = this.#supervisor.specOf(name);
        return new Promise((resolve) =>
          execFile(command, args.concat(flag), { env: { ...env, ...changes } }, (error, stdout) =>
            resolve({ code: error?.code ?? 0, stdout }),
          ),
        );
      },
      dependencies: async () => (await operations.get('/health/ready')).body.dependencies,
      restart: async (changes = {}) => stop().then(() => launch(changes)),
      /** SIGKILL. It resolves when the process has been started again and is ready. */
      crash: async () => {
        process.kill(this.#supervisor.pids[name], 'SIGKILL');
        await eventually(() => expect(this.#crashes.delete(name)).toBe(true));
        await eventually(() => operations.get('/health/ready').expect(200));
      },
    };
  }

  startRegistry(settings = {}) {
    return this.start('registry-authoring', (url) => ({ EXTERNAL_URL: url, OPERATOR_TOKEN, ...settings }));
  }

  /** The registry that the other services use. Only the first call's settings count. */
  registry(settings) {
    return (this.#registry ??= this.startRegistry(settings));
  }

  async onboard(method) {
    const { url } = await this.registry();
    return onboard({
      registryUrl: url,
      operatorToken: OPERATOR_TOKEN,
      name: 'Test Partner',
      contactEmail: 'partner@example.org',
      method,
    });
  }

  /** `settings` may be a function of the issuer's own URL. */
  async issuer(settings = {}, given) {
    const [identity, registry] = [given ?? (await this.onboard()), await this.registry()];
    const own = (url) => ({
      ...issuerSettings(identity, registry.url, url),
      ...(typeof settings === 'function' ? settings(url) : settings),
    });
    return { ...(await this.start('issuer', own)), identity };
  }

  async trustList(settings = {}, given) {
    const [identity, registry] = [given ?? (await this.onboard()), await this.registry()];
    return {
      ...(await this.start('trust-list', () => ({
        ...trustListSettings(identity, registry.url),
        ...settings,
      }))),
      identity,
    };
  }

  async verifier(settings = {}, given) {
    const identity = given ?? (await this.onboard());
    const wallet = await this.start('verifier-oid4vp', (url) => ({
      ...verifierSettings(identity, url).wallet,
      ...settings,
    }));
    const management = await this.start('verifier-management', () => ({
      ...verifierSettings(identity, wallet.url).management,
      ...settings,
    }));
    return { wallet, management, identity };
  }

  /** A verifier with no DID and no registry. `settings` are for its wallet side, and may be a function of its certificate. */
  async certifiedVerifier(settings = {}) {
    const root = await ForeignCertificate.root({ name: 'Verifier CA' });
    const reader = await root.issue({ name: 'Reader', dnsName: 'localhost' });
    const X509_CERTIFICATE_CHAIN = reader.pem + root.pem;
    const wallet = await this.start('verifier-oid4vp', (url) => ({
      EXTERNAL_URL: url,
      X509_CERTIFICATE_CHAIN,
      X509_SIGNING_KEY: reader.keyPem,
      ...(typeof settings === 'function' ? settings(reader) : settings),
    }));
    const management = await this.start('verifier-management', () => ({
      EXTERNAL_URL: wallet.url,
      X509_CERTIFICATE_CHAIN,
    }));
    return { wallet, management, root, reader };
  }

  async provider(urls) {
    const program = [await imageProgram('identity-provider')];
    const supervisor = new Supervisor({ directory: scratchDirectory('stack-') });
    this.#providers.push(supervisor);
    return launchIdentityProvider(
      supervisor,
      await this.ports.take(`provider-${this.#providers.length}`),
      urls,
      program,
    );
  }

  /**
   * An issuer of the demo's EU types and `types`, with no DID and no registry. People sign in at the demo provider, which
   * also answers its claims callback. `replica` starts another process for the same address.
   */
  async certifiedIssuer(settings = {}, types = {}) {
    const [root, port] = [
      await ForeignCertificate.root({ name: 'Issuer CA' }),
      await this.ports.take(`issuer-${randomBytes(4).toString('hex')}`),
    ];
    const signer = await root.issue({
      name: 'Document Signer',
      dnsName: 'localhost',
      eku: '1.0.18013.5.1.2',
    });
    const { signIn, claimsCallback } = await this.provider({ issuerUrl: localUrl(port) });
    const { credential_configurations_supported: demo } = demoMetadataWithEuTypes();
    const metadata = {
      batch_credential_issuance: { batch_size: 30 },
      credential_configurations_supported: { ...demo, ...types },
    };
    const own = {
      EXTERNAL_URL: localUrl(port),
      X509_CERTIFICATE_CHAIN: signer.pem,
      X509_SIGNING_KEY: signer.keyPem,
      METADATA_CONFIG_FILE: scratchFile(metadata),
      ...signIn,
      ...claimsCallback,
      ...(typeof settings === 'function' ? settings(localUrl(port)) : settings),
    };
    const replica = (changes) => this.start('issuer', () => ({ ...own, ...changes }));
    return { ...(await this.start('issuer', () => own, port)), root, signer, settings: own, replica };
  }

  /** The portal with its sign-in provider. `replica` starts another process for the same address. */
  async portal(settings) {
    const [registry, port] = [await this.registry(), await this.ports.take('partner-portal')];
    const url = localUrl(port);
    const { portal: signIn } = await this.provider({ portalUrl: url });
    const own = () => ({
      ...signIn,
      EXTERNAL_URL: url,
      REGISTRY_URL: registry.url,
      OPERATOR_TOKEN,
      ...settings,
    });
    return {
      ...(await this.start('partner-portal', own, port)),
      settings: own(),
      replica: () => this.start('partner-portal', own),
    };
  }

  dispatcher(settings = {}) {
    return this.start('webhook-dispatcher', () => settings);
  }

  /** Also fails the test file if any of its services crashed or answered 500. */
  async stop() {
    await Promise.all([this.#supervisor, ...this.#providers].map((supervisor) => supervisor.stop()));
    await this.#mongo.close();
    await dropNamespace(this.stores, this.namespace);
    const lines = this.#names.flatMap((name) =>
      readFileSync(this.#supervisor.logPath(name), 'utf8').split('\n'),
    );
    expect(lines.filter((line) => /"message":"(unexpected error|crashed)"/.test(line))).toEqual([]);
    expect([...this.#crashes]).toEqual([]);
  }
}

export function useStack() {
  const stack = new TestStack();
  afterAll(() => stack.stop());
  return stack;
}
