import { resolve } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { clientsOf, launchService, Ports, runTrustLoop, CORE_SERVICES, Supervisor } from '@svc-trust/stack';
import { describeWith, runProgram, scratchDirectory, useStack } from '@svc-trust/testing';

const config = (...args) =>
  runProgram('docker-compose', ['--file=docker/compose.yaml', ...args, 'config', '--format=json']).stdout;

describeWith('docker-compose')('the Compose file', () => {
  const stack = useStack();
  const supervisor = new Supervisor({ directory: scratchDirectory('stack-') });
  afterAll(() => supervisor.stop());

  test('has only the stores without its profile, and publishes on loopback alone', () => {
    expect(Object.keys(JSON.parse(config()).services)).toEqual(['mongodb', 'rabbitmq', 'redis']);
    const ports = Object.values(JSON.parse(config('--profile=product')).services).flatMap(
      (service) => service.ports ?? [],
    );
    expect(new Set(ports.map((port) => port.host_ip))).toEqual(new Set(['127.0.0.1']));
  });

  test("has commands and settings that run the trust loop, when they are run as this machine's processes", async () => {
    const [ports, volume] = [new Ports(), scratchDirectory()];
    let text = config('--profile=product').replaceAll('"/demo/', `"${resolve('tools/stack/demo')}/`);
    for (const port of new Set(text.match(/\b[89]41\d\b/g)))
      text = text.replace(new RegExp(`\\b${port}\\b`, 'g'), await ports.take(port));
    const { services } = JSON.parse(text.replace(/"([\w-]+\.env)"/g, `"${volume}/$1"`));
    const start = (service) => {
      const { environment } = services[service];
      const env = { ...environment, ...stack.stores, STORE_NAMESPACE: stack.namespace };
      return launchService(supervisor, { service, port: env.PORT, operationsPort: env.OPERATIONS_PORT, env });
    };
    const onboard = (role) => {
      const { command, environment: env } = services[`onboard-${role}`];
      return JSON.parse(
        runProgram(process.execPath, ['dist/svc-trust.js', ...command, '--json'], { env }).stdout,
      ).did;
    };
    const urlOf = (service) => `http://localhost:${services[service].environment.PORT}`;

    await start(CORE_SERVICES[0]);
    const [issuerDid, , anchorDid] = ['issuer', 'verifier', 'trust-anchor'].map(onboard);
    await Promise.all(CORE_SERVICES.slice(1).map(start));
    const ecosystem = {
      apis: clientsOf((name) => ({ url: urlOf(name) })),
      issuerDid,
      anchor: { did: anchorDid, trust_registry_uri: urlOf('trust-list') },
      allowInsecureLoopback: true,
      receiver: { address: '127.0.0.1', port: 0, host: '127.0.0.1' },
    };
    await expect(
      runTrustLoop(ecosystem, new AbortController().signal, () => undefined),
    ).resolves.toBeUndefined();
    expect((await fetch(`${urlOf('partner-portal')}/directory`)).status).toBe(200);
  });
});
