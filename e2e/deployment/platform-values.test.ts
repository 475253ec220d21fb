// The values with which a platform team fits the chart into its cluster.
import { expect, test } from '@jest/globals';
import { describeWith, runProgram } from '@svc-trust/testing';
import { objectsOf, render } from './render';

const GATEWAY = { enabled: true, parentRefs: [{ name: 'public', namespace: 'gateways' }] };

/** Of the services, the bootstrap Job and the test. */
const podsOf = ({ objects }) =>
  objects.flatMap((object) => object.spec?.template ?? (object.kind === 'Pod' ? object : []));
const containersOf = (chart) =>
  podsOf(chart).flatMap(({ spec }) => [...(spec.initContainers ?? []), ...spec.containers]);
const imagesOf = (values) => [
  ...new Set(containersOf(render('evaluation', values)).map(({ image }) => image)),
];

function notesOf(...flags) {
  const args = [
    'install',
    'svc',
    'charts/svc-trust',
    '--dry-run=client',
    '--values=k8s/values/evaluation.yaml',
  ];
  return runProgram('helm', [...args, ...flags]).stdout.split('\nNOTES:\n')[1];
}

describeWith('helm', 'kustomize')('the chart', () => {
  test('uses global.imageRegistry where image.registry is empty, and says where it loses', () => {
    const global = { imageRegistry: 'mirror.example' };
    for (const image of imagesOf({ global, image: { registry: '' } }))
      expect(image).toMatch(/^mirror.example\/[a-z4-]+:/);
    expect(imagesOf({ global })).toEqual(imagesOf({}));
    expect(notesOf('--set=global.imageRegistry=mirror.example')).toContain(
      'global.imageRegistry (mirror.example) is not used',
    );
    expect(notesOf('--set=global.imageRegistry=mirror.example,image.registry=')).not.toContain('not used');
  });

  test('pins every image by its digest', () => {
    const names = imagesOf({}).map((image) => /([^/]+):/.exec(image)[1]);
    const digestOf = (name) => `sha256:${String(names.indexOf(name)).repeat(64)}`;
    const digests = Object.fromEntries(names.map((name) => [name, digestOf(name)]));
    expect(names).toContain('cli');
    expect(imagesOf({ image: { digests } }).map((image) => image.split('@')[1])).toEqual(names.map(digestOf));
  });

  test('puts the name, the labels and the annotations on every object and pod, and in no selector', () => {
    const chart = render('evaluation', {
      fullnameOverride: 'trust',
      commonLabels: { team: 'identity' },
      commonAnnotations: { 'example.org/owner': 'a: "b"' },
      gateway: GATEWAY,
      workload: { autoscaling: { enabled: true } },
      monitoring: {
        serviceMonitor: { enabled: true },
        alerts: { enabled: true },
        dashboard: { enabled: true },
      },
    });
    for (const { metadata } of [...chart.objects, ...podsOf(chart)])
      expect(metadata).toMatchObject({
        labels: { team: 'identity' },
        annotations: { 'example.org/owner': 'a: "b"' },
      });
    expect(chart.objects.filter(({ metadata }) => !/^trust(-|$)/.test(metadata.name))).toEqual([]);
    expect(JSON.stringify(chart.objects.map(({ spec }) => spec?.selector))).not.toContain('identity');
  });

  test('takes a service account, further objects, containers, probes and annotations', () => {
    const [before, beside] = ['before', 'beside'].map((name) => ({ name, image: name }));
    const chart = render('evaluation', {
      serviceAccount: { create: false, name: 'ours' },
      extraObjects: [
        {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name: 'svc-object' },
          data: { url: '{{ .user }}' },
        },
        'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: {{ .Release.Name }}-text }',
      ],
      workload: {
        initContainers: [before],
        sidecars: [beside],
        probes: { readiness: { periodSeconds: 77 }, liveness: { enabled: false } },
        deploymentAnnotations: { on: 'deployment' },
        serviceAnnotations: { on: 'service' },
      },
    });
    const { serviceAccountName, initContainers, containers } = chart.pod('issuer').spec;
    expect([serviceAccountName, initContainers, containers[1]]).toEqual(['ours', [before], beside]);
    expect(chart.all('ServiceAccount').map(({ metadata }) => metadata.name)).toEqual(['svc-bootstrap']);
    expect(containers[0].readinessProbe).toMatchObject({
      periodSeconds: 77,
      httpGet: { path: '/health/ready' },
    });
    expect(containers[0]).not.toHaveProperty('livenessProbe');
    expect(
      ['Deployment', 'Service'].map((kind) => chart.one(kind, 'issuer').metadata.annotations.on),
    ).toEqual(['deployment', 'service']);
    expect(chart.one('ConfigMap', 'text')).toBeDefined();
    expect(chart.one('ConfigMap', 'object')).toMatchObject({
      metadata: { labels: { 'app.kubernetes.io/instance': 'svc' } },
      data: { url: '{{ .user }}' },
    });
  });

  test("gives the test the services' volumes, init containers and egress rules, each once", () => {
    const volumeMounts = [{ name: 'module', mountPath: '/hsm' }];
    const chart = render('evaluation', {
      networkPolicy: { egress: [{ ports: [{ port: 443 }] }] },
      workload: {
        extraVolumes: [{ name: 'module', persistentVolumeClaim: { claimName: 'hsm' } }],
        extraVolumeMounts: volumeMounts,
        initContainers: [{ name: 'stage', image: 'vendor', volumeMounts }],
      },
    });
    const { volumes, initContainers } = chart.one('Pod', 'test').spec;
    const claims = volumes.filter(({ persistentVolumeClaim }) => persistentVolumeClaim);
    expect([claims, initContainers.filter(({ image }) => image === 'vendor')]).toMatchObject([
      [{}],
      [initContainers[0]],
    ]);
    for (const container of initContainers)
      expect(container.volumeMounts).toContainEqual({ name: claims[0].name, mountPath: '/hsm' });
    expect(chart.one('NetworkPolicy', 'test').spec.egress).toEqual(
      chart.one('NetworkPolicy', 'issuer').spec.egress,
    );
  });

  test('gives every container the CA of a Secret and the proxy, and every service the collector', () => {
    const chart = render('evaluation', {
      extraCaCerts: { secret: 'roots' },
      proxy: { https: 'http://proxy.example:3128', noProxy: ['a.example'] },
      tracing: { endpoint: 'http://collector:4318' },
    });
    for (const { spec } of podsOf(chart))
      expect(spec.volumes).toContainEqual(
        expect.objectContaining({ secret: expect.objectContaining({ secretName: 'roots' }) }),
      );
    for (const { env } of containersOf(chart))
      expect(env.map(({ name }) => name)).toContain('NODE_EXTRA_CA_CERTS');
    expect(chart.env('issuer')).toMatchObject({
      HTTPS_PROXY: 'http://proxy.example:3128',
      NO_PROXY: expect.stringMatching(
        /a\.example.*registry\.trust\.example\.org|registry\.trust\.example\.org.*a\.example/,
      ),
      OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector:4318',
    });
  });

  test('leaves TLS to a load balancer, and keeps the addresses https', () => {
    const chart = render('evaluation', { ingress: { tlsAtLoadBalancer: true } });
    expect(chart.all('Ingress')[0].spec).not.toHaveProperty('tls');
    expect(chart.env('issuer').EXTERNAL_URL).toBe('https://issuer.trust.example.org');
  });

  test('spreads softly in production, honours taints, and takes raw constraints', () => {
    const constraintsWith = (workload) =>
      render('production', { workload }).pod('issuer').spec.topologySpreadConstraints;
    const soft = expect.objectContaining({ whenUnsatisfiable: 'ScheduleAnyway', nodeTaintsPolicy: 'Honor' });
    expect(constraintsWith({})).toEqual([soft, soft]);
    const raw = { topologyKey: 'rack', maxSkew: 2, whenUnsatisfiable: 'DoNotSchedule' };
    expect(constraintsWith({ topologySpreadConstraints: [raw] })).toEqual([
      {
        ...raw,
        labelSelector: { matchLabels: expect.objectContaining({ 'app.kubernetes.io/component': 'issuer' }) },
      },
    ]);
  });

  test('stops every service, also those that autoscale', () => {
    const chart = render('production', { stopped: true });
    expect(chart.all('Deployment').map(({ spec }) => spec.replicas)).toEqual(Array(7).fill(0));
    expect(chart.all('HorizontalPodAutoscaler')).toEqual([]);
  });

  test('passes on which identities may be given up, and none by default', () => {
    expect(JSON.stringify(render('evaluation').objects)).not.toMatch(/REPLACES_IDENTITY|--replaces/);
    const chart = render('evaluation', { replacesIdentities: ['old.example'] });
    for (const name of ['issuer', 'trust-list', 'verifier-oid4vp', 'registry-authoring'])
      expect(chart.env(name).REPLACES_IDENTITY).toBe('old.example');
    expect(chart.all('Job')[0].spec.template.spec.containers[0].args).toEqual(
      expect.arrayContaining(['--once', '--replaces=old.example']),
    );
  });

  test('routes the same paths by Gateway as by Ingress, and neither reaches a management route', () => {
    const chart = render('production', {
      gateway: GATEWAY,
      services: { 'trust-list': { exposeAuthoring: true } },
    });
    const byIngress = chart
      .all('Ingress')[0]
      .spec.rules.flatMap(({ host, http }) =>
        http.paths.map(({ path, backend }) => [host, path, backend.service.name]),
      );
    const byGateway = chart
      .all('HTTPRoute')
      .flatMap(({ spec }) =>
        spec.rules.map(({ matches, backendRefs }) => [
          ...spec.hostnames,
          matches[0].path.value,
          backendRefs[0].name,
        ]),
      );
    expect(byGateway.sort()).toEqual(byIngress.sort());
    // The portal has no management API, and health and metrics are on a port that no route names.
    expect(
      byGateway.filter(([, path]) => '/management'.startsWith(path) || path.startsWith('/management')),
    ).toEqual([['portal.trust.example.org', '/', 'svc-partner-portal']]);
    expect(() => render('production', { gateway: { enabled: true } })).toThrow(/would attach to no Gateway/);
  });

  test('names no user id under the values and the stores for OpenShift', () => {
    const files = ['evaluation', 'openshift'].map((name) => `--values=k8s/values/${name}.yaml`);
    const chart = runProgram('helm', ['template', 'svc', 'charts/svc-trust', ...files]).stdout;
    const stores = runProgram('kustomize', ['build', 'k8s/openshift']).stdout;
    expect(
      objectsOf(`${chart}\n---\n${stores}`).filter(({ kind }) => /Deployment|StatefulSet/.test(kind)),
    ).toHaveLength(9);
    expect(chart + stores).not.toMatch(/runAsUser|runAsGroup|fsGroup"?:/);
  });
});
