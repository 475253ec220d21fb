import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from '@jest/globals';
import { CORE_SERVICES, SERVICES } from '@svc-trust/stack';
import { describeWith, runProgram } from '@svc-trust/testing';
import { parse } from 'yaml';
import { objectsOf, render } from './render';

const service = (name, values) => ({ services: { [name]: values } });
const off = (...names) => ({ services: Object.fromEntries(names.map((name) => [name, { enabled: false }])) });
const SIGN_IN = {
  enabled: true,
  config: JSON.parse(readFileSync('docs/examples/sign-in.json', 'utf8')),
  oauth: { tokenUrl: 'https://login.example.org/token', clientId: 'sign-in' },
};

test("the chart has the package's version", () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(parse(readFileSync('charts/svc-trust/Chart.yaml', 'utf8'))).toMatchObject({
    version,
    appVersion: version,
  });
});

describeWith('helm', 'kustomize')('the chart', () => {
  test.each(['evaluation', 'production', 'verifier-only', 'eu-verifier', 'eu-issuer', 'swiss'])(
    'passes helm lint with the %s values',
    (example) => {
      const args = ['lint', '--strict', 'charts/svc-trust', `--values=k8s/values/${example}.yaml`];
      expect(runProgram('helm', args)).toMatchObject({ status: 0 });
    },
  );

  test("adds its own hosts to the operator's NO_PROXY, wherever that is given", () => {
    const fromSecret = { name: 'NO_PROXY', valueFrom: { secretKeyRef: { name: 'proxy', key: 'except' } } };
    const chart = render('production', {
      domain: 'trust.example',
      services: {
        issuer: { settings: { HTTPS_PROXY: 'http://proxy.example:3128', NO_PROXY: 'a.example' } },
        'trust-list': { workload: { extraEnv: [{ name: 'NO_PROXY', value: 'b.example' }] } },
        'verifier-oid4vp': { workload: { extraEnv: [fromSecret] } },
        'webhook-dispatcher': { extraSecrets: ['proxy'] },
      },
    });
    const entries = (name) => chart.env(name).NO_PROXY.split(',');
    for (const name of CORE_SERVICES) {
      expect(entries(name)).toEqual(
        expect.arrayContaining(['.svc', 'registry.trust.example', 'trust.trust.example']),
      );
      expect(
        chart.pod(name).spec.containers[0].env.filter((variable) => variable.name === 'NO_PROXY'),
      ).toHaveLength(1);
    }
    expect(
      ['issuer', 'trust-list', 'verifier-oid4vp', 'webhook-dispatcher'].map((name) => entries(name)[0]),
    ).toEqual(['a.example', 'b.example', '$(GIVEN_NO_PROXY)', '$(NO_PROXY)']);
    expect(chart.env('verifier-oid4vp').GIVEN_NO_PROXY).toEqual(fromSecret.valueFrom.secretKeyRef);
  });

  test("lets ingress-nginx pass a large presentation, unless the operator's annotation says otherwise", () => {
    const name = 'nginx.ingress.kubernetes.io/proxy-body-size';
    const limit = (annotations) =>
      render('evaluation', { ingress: { annotations } }).all('Ingress')[0].metadata.annotations[name];
    expect([limit({}), limit({ [name]: '2m' })]).toEqual(['6m', '2m']);
  });

  test('gives each service the defaults of production', () => {
    const chart = render('production', {
      services: Object.fromEntries(
        CORE_SERVICES.map((name) => [name, { workload: { autoscaling: { enabled: false } } }]),
      ),
    });
    for (const name of CORE_SERVICES) {
      const { metadata, spec } = chart.pod(name);
      expect(chart.one('Deployment', name).spec).toMatchObject({
        replicas: 2,
        strategy: { rollingUpdate: { maxUnavailable: 0 } },
      });
      expect(metadata.annotations).toHaveProperty(['checksum/config']);
      expect(spec).toMatchObject({
        automountServiceAccountToken: false,
        securityContext: { runAsNonRoot: true },
      });
      expect(spec.topologySpreadConstraints).toHaveLength(2);
      expect(Object.keys(spec.containers[0])).toEqual(
        expect.arrayContaining(['startupProbe', 'livenessProbe', 'readinessProbe']),
      );
      expect(spec.containers[0].resources.limits).toEqual({ memory: '512Mi' });
      expect(chart.one('PodDisruptionBudget', name).spec.maxUnavailable).toBe(1);
      for (const { from } of chart.one('NetworkPolicy', name).spec.ingress)
        expect(from.length).toBeGreaterThan(0);
    }
    expect(chart.all('Secret')).toEqual([]);
    expect(render('evaluation').env('issuer').MANAGEMENT_AUTH).toBe('api-key');
  });

  test('gives each service every setting that it requires, and none that it does not know', () => {
    const branding = { name: 'Boat Club', color: '123456', logo: { configMap: 'logo' } };
    const chart = render('production', { ...service('wallet-sign-in', SIGN_IN), branding });
    const fromIdentity = /^(SVC_|DID_|ISSUER_ID|TRUST_ANCHOR_DID|VERIFIER_DID)/;
    for (const name of SERVICES) {
      const known = JSON.parse(runProgram(process.execPath, [`dist/${name}.js`, '--help', '--json']).stdout);
      const given = Object.keys(chart.env(name));
      expect(given.filter((setting) => !known[setting] && !/^(UV|NODE)_/.test(setting))).toEqual([]);
      expect(
        given.filter((setting) => known[setting]?.secret && typeof chart.env(name)[setting] === 'string'),
      ).toEqual([]);
      expect(
        Object.keys(known).filter(
          (setting) => known[setting].required && !given.includes(setting) && !fromIdentity.test(setting),
        ),
      ).toEqual([]);
    }
  });

  test('runs a verifier alone, on MongoDB alone, with its private key in one service', () => {
    const chart = render('verifier-only');
    expect(chart.all('Deployment').map(({ metadata }) => metadata.name)).toEqual([
      'svc-verifier-management',
      'svc-verifier-oid4vp',
    ]);
    expect(JSON.stringify(chart.objects)).not.toMatch(/REDIS_URL|AMQP_URL|OPERATOR_TOKEN/);
    expect(chart.env('verifier-oid4vp').EVENTS_ENABLED).toBe('false');
    expect(chart.pod('verifier-management').spec.containers[0].envFrom).toBeNull();
    expect(chart.env('verifier-management')).toMatchObject({
      EXTERNAL_URL: 'https://verify.shop.example.org',
      VERIFIER_DID: { name: 'svc-verifier', key: 'VERIFIER_DID' },
    });
  });

  test('runs a verifier that has only a certificate, and restarts it when its trusted lists change', () => {
    const chart = render('eu-verifier');
    const [certificate, key] = ['tls.crt', 'tls.key'].map((key) => ({ name: 'verifier-certificate', key }));
    expect(chart.env('verifier-oid4vp')).toMatchObject({
      X509_CERTIFICATE_CHAIN: certificate,
      X509_SIGNING_KEY: key,
      TRUSTED_LISTS_FILE: '/etc/svc-trust/trusted-lists.json',
    });
    expect(chart.env('verifier-management')).toMatchObject({
      X509_CERTIFICATE_CHAIN: certificate,
      VERIFIER_PROFILE: 'haip',
    });
    expect(JSON.stringify(chart.pod('verifier-management'))).not.toContain('tls.key');
    expect(JSON.stringify(chart.objects)).not.toMatch(/VERIFIER_DID|"svc-verifier"/);
    const { data } = chart.one('ConfigMap', 'verifier-oid4vp-metadata');
    expect(JSON.parse(data['trusted-lists.json'])).toMatchObject({ partners: { format: 'pem' } });

    const changed = render(
      'eu-verifier',
      service('verifier-oid4vp', { trustedLists: { partners: { iso_profile: true } } }),
    );
    expect(changed.pod('verifier-oid4vp').metadata).not.toEqual(chart.pod('verifier-oid4vp').metadata);
  });

  test('has the sign-in service only if asked, as a client of the verifier', () => {
    expect(render('production').one('Deployment', 'wallet-sign-in')).toBeUndefined();
    const chart = render('evaluation', {
      ...service('wallet-sign-in', SIGN_IN),
      branding: { logo: { configMap: 'logo' } },
    });
    expect(chart.env('wallet-sign-in')).toMatchObject({
      EXTERNAL_URL: 'https://sign-in.trust.example.org',
      VERIFIER_API_KEY: { key: 'MANAGEMENT_API_KEYS' },
      SIGN_IN_SUBJECT_KEY: { key: 'SIGN_IN_SUBJECT_KEY' },
      SIGN_IN_LOGO_FILE: '/etc/svc-trust-logo/logo.svg',
    });
    expect(chart.pod('wallet-sign-in').spec.volumes).toContainEqual({
      name: 'logo',
      configMap: { name: 'logo' },
    });
    expect(JSON.stringify(chart.one('NetworkPolicy', 'verifier-management').spec.ingress[0])).toContain(
      'wallet-sign-in',
    );
  });

  test('runs an issuer that has only a certificate', () => {
    const chart = render('eu-issuer');
    expect(chart.env('issuer')).toMatchObject({
      X509_SIGNING_KEY: { name: 'issuer-certificate', key: 'tls.key' },
      OIDC_CLIENT_SECRET: { name: 'svc-trust', key: 'ISSUER_OIDC_CLIENT_SECRET' },
      ISSUER_PROFILE: 'haip',
    });
    expect(JSON.stringify(chart.objects)).not.toMatch(/ISSUER_ID|STATUS_REGISTRY/);
    const { data } = chart.one('ConfigMap', 'issuer-metadata');
    expect(JSON.parse(data[basename(chart.env('issuer').WALLET_ATTESTERS_FILE)])).toHaveProperty(
      'trusted_lists.providers',
    );
  });

  test("runs as a client of someone else's registry, and lets the ingress pass a larger submission", () => {
    const chart = render('swiss');
    expect(chart.env('verifier-management')).toMatchObject({
      VERIFIER_PROFILE: 'swiss',
      TRUST_ANCHOR_DIDS: expect.stringContaining(`${chart.env('issuer').TRUST_ANCHOR_DIDS},`),
    });
    expect(chart.env('issuer')).not.toHaveProperty('SVC_STATUS_REGISTRY_API_URL');
    expect(Object.values(chart.all('Ingress')[0].metadata.annotations)).toContain('21m');
  });

  test('onboards no DID for a verifier that wants none', () => {
    const chart = render(
      'evaluation',
      service('verifier-oid4vp', { did: false, certificateSecret: 'reader' }),
    );
    expect(chart.all('Job')[0].spec.template.spec.containers.map(({ name }) => name)).toEqual([
      'issuer',
      'trust-anchor',
    ]);
  });

  test.each(CORE_SERVICES)('can do without %s', (name) => {
    const values = {
      ...off(name, 'partner-portal'),
      registries: { acceptedHosts: ['registry.example.org'] },
    };
    const components = render('production', values).objects.map(
      ({ metadata }) => metadata.labels['app.kubernetes.io/component'],
    );
    expect(components).not.toContain(name);
  });

  test('sends only public paths through the ingress, all under TLS', () => {
    const { tls, rules } = render(
      'production',
      service('registry-authoring', { exposeAuthoring: false }),
    ).all('Ingress')[0].spec;
    expect(tls[0].hosts).toEqual(rules.map(({ host }) => host));
    expect(
      Object.fromEntries(
        rules.map(({ host, http }) => [host.split('.')[0], http.paths.map(({ path }) => path)]),
      ),
    ).toEqual({
      registry: ['/api/v1/did', '/api/v1/statuslist'],
      issuer: [
        '/oid4vci',
        ...['openid-credential-issuer', 'oauth-authorization-server', 'openid-configuration'].map(
          (name) => `/.well-known/${name}`,
        ),
      ],
      trust: ['/api/v1/truststatements', '/api/v2'],
      verifier: ['/oid4vp'],
      portal: ['/'],
    });
  });

  test('restarts a service when its own metadata changes, and no other', () => {
    const [before, after] = [{}, service('issuer', { metadata: { display: [{ name: 'Other' }] } })].map(
      (values) => render('production', values),
    );
    expect(
      CORE_SERVICES.filter((name) => JSON.stringify(before.pod(name)) !== JSON.stringify(after.pod(name))),
    ).toEqual(['issuer']);
  });

  test('passes text and large numbers on as they are', () => {
    const name = 'a: "b" {{ .Values }} $(HOME) # ü\n\\';
    const chart = render('production', {
      services: {
        issuer: {
          settings: { APPLICATION_NAME: name, OFFER_VALIDITY_SEC: 2592000, DPOP_REQUIRED: false },
          metadata: { display: [{ name }] },
        },
      },
    });
    expect(chart.env('issuer')).toMatchObject({
      APPLICATION_NAME: name.replace('$', '$$$$'),
      OFFER_VALIDITY_SEC: '2592000',
      DPOP_REQUIRED: 'false',
    });
    expect(JSON.parse(chart.one('ConfigMap', 'issuer-metadata').data['metadata.json']).display).toEqual([
      { name },
    ]);
  });

  test("lets a service's own values switch off or empty what the shared ones set", () => {
    const own = { replicas: 0, disruptionBudget: { enabled: false }, spread: { topologyKeys: [] } };
    const chart = render('production', {
      ...service('issuer', { workload: own }),
      workload: { podSecurityContext: { runAsUser: null } },
    });
    expect(chart.one('Deployment', 'issuer').spec.replicas).toBe(0);
    expect(chart.one('PodDisruptionBudget', 'issuer')).toBeUndefined();
    expect(chart.pod('issuer').spec.topologySpreadConstraints).toBeNull();
    expect(chart.pod('issuer').spec.securityContext).not.toHaveProperty('runAsUser');
    expect(chart.one('Deployment', 'verifier-oid4vp').spec).not.toHaveProperty('replicas');
    expect(chart.one('HorizontalPodAutoscaler', 'verifier-oid4vp').spec).toMatchObject({
      minReplicas: 2,
      maxReplicas: 20,
    });
  });

  test('keeps names within 63 characters under the longest release name', () => {
    const names = render('evaluation', {}, 'a'.repeat(53)).objects.map(({ metadata }) => metadata.name);
    expect(names.filter((name) => name.length > 63)).toEqual([]);
  });

  test.each([
    [service('verifier-oid4vp', { did: false }), /needs a certificateSecret/],
    [service('wallet-sign-in', { enabled: true }), /needs clients and scopes[^]*needs tokenUrl and clientId/],
    [
      service('wallet-sign-in', { enabled: true, config: { clients: [{ id: 'a', secret: 'b' }] } }),
      /would stand in a ConfigMap/,
    ],
    [{ replicas: 3 }, /additional propert.*replicas/i],
    [service('issuer', { settings: { OFFER_VALIDITY: 1 } }), /additional propert.*OFFER_VALIDITY/i],
    [service('issuer', { settings: { SDJWT_KEY: 'secret' } }), /additional propert.*SDJWT_KEY/i],
    [
      service('issuer', { settings: { ALLOW_INSECURE_LOOPBACK: true } }),
      /additional propert.*ALLOW_INSECURE/i,
    ],
    [{ domain: 'https://example.org' }, /domain/],
    [{ domain: '' }, /services.issuer has no public host/],
    [{ image: { registry: '' } }, /image.registry is not set/],
    [off(...CORE_SERVICES), /nothing to install/],
    [{ redis: { enabled: false } }, /issuer keeps its nonces in Redis/],
    [{ events: { enabled: false } }, /webhook-dispatcher would have nothing to deliver/],
    [off('trust-list'), /The portal needs a trust list/],
    [off('registry-authoring'), /The portal needs a registry[^]*no DID or status list could be read/],
    [
      service('trust-list', { auth: 'oauth' }),
      /audience of its own[^]*reaches the trust list with an API key/,
    ],
    [service('partner-portal', { host: 'issuer.trust.example.org' }), /needs a host of its own/],
    [service('partner-portal', { oidc: { clientId: '' } }), /Set all four/],
    [service('issuer', { identitySecret: 'svc-verifier' }), /same identitySecret/],
    [service('issuer', { did: false }), /the issuer needs a certificateSecret/],
    [service('issuer', { profile: 'haip' }), /needs certificateSecret, oidc and walletAttesters/],
    [service('issuer', { oidc: { clientId: 'a' } }), /needs both issuerUrl and clientId/],
    [service('verifier-oid4vp', { settings: { MONGODB_DATABASE: 'one' } }), /need the same MONGODB_DATABASE/],
    [service('issuer', { settings: { STORE_NAMESPACE: 'one' } }), /it names their queue/],
    [service('trust-list', { auth: 'none', exposeAuthoring: true }), /anyone could register a query/],
    [{ management: { oauth: { audience: '' } } }, /needs issuer, audience and jwksUrl/],
    [{ workload: { autoscaling: { minReplicas: 11 } } }, /minReplicas above maxReplicas/],
    [{ registries: { anyPublicHost: true, acceptedHosts: ['a.example'] } }, /Choose one/],
    [{ bootstrap: { enabled: true } }, /needs bootstrap.organisation/],
    [
      { bootstrap: { enabled: true }, ...off('registry-authoring') },
      /this release's registry, which is switched off/,
    ],
    [
      {
        bootstrap: { enabled: true },
        ...service('issuer', { settings: { SIGNING_KEY_MANAGEMENT_METHOD: 'pkcs11' } }),
      },
      /signs in an HSM/,
    ],
    [{ monitoring: { serviceMonitor: { enabled: false } } }, /would never fire/],
    [{ networkPolicy: { ingressControllers: [] } }, /could reach no service/],
  ])('refuses %j', (values, reason) => {
    expect(() => render('production', values)).toThrow(reason);
  });

  test('k8s/ holds the namespace and the three stores', () => {
    const objects = objectsOf(runProgram('kustomize', ['build', 'k8s']).stdout);
    expect(objects[0].metadata.labels['pod-security.kubernetes.io/enforce']).toBe('restricted');
    const stores = objects.filter(({ kind }) => kind === 'StatefulSet');
    expect(stores.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)).toEqual(
      ['mongodb', 'rabbitmq', 'redis'].map((name) => `svc-trust/${name}`),
    );
  });
});
