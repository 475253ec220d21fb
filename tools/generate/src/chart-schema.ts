import { readFileSync } from 'node:fs';
import { type ServiceName, SERVICES } from '@svc-trust/stack';
import { PROFILE_NAMES } from '@svc-trust/verifications';
import { parse } from 'yaml';
import * as z from 'zod';
import type { ServiceSettings } from './ask-services';

// The chart sets these from values of its own, or from a Secret, or they have no place in a cluster.
const NOT_FOR_VALUES = new RegExp(
  '^(PORT|OPERATIONS_PORT|LISTEN_ADDRESS|NODE_ENV|DRAIN_DELAY_SEC|TRUST_PROXY|EXTERNAL_URL|ALLOW_INSECURE_LOOPBACK|' +
    'ACCEPTED_REGISTRY_HOSTS|EVENTS_ENABLED|VERIFIER_PROFILE|VERIFIER_DID|MANAGEMENT_.*|.*METADATA.*_FILE|TRUSTED_LISTS_FILE|' +
    'ISSUER_PROFILE|.*_ATTESTERS_FILE|CLAIMS_CALLBACK_URL|OIDC_ISSUER_URL|OIDC_CLIENT_ID|OPERATOR_CLAIM.*|' +
    'REPLACES_IDENTITY|SIGN_IN_CONFIG_FILE|VERIFIER_OAUTH_TOKEN_URL|VERIFIER_OAUTH_CLIENT_ID)$',
);

const closed = (shape: z.ZodRawShape): z.ZodType => z.strictObject(shape).partial();
const text = z.string();
const flag = z.boolean();
const count = (min: number): z.ZodType =>
  z
    .int()
    .min(min)
    .max(2 ** 31 - 1);
const orEmpty = (pattern: string): z.ZodType => text.regex(new RegExp(`^(${pattern})?$`));
const NAME = '[a-z0-9]([a-z0-9.-]*[a-z0-9])?';
const objectName = text.regex(new RegExp(`^${NAME}$`));
const host = orEmpty(NAME);
const strings = z.record(text, text).meta({ id: 'strings' });
/** Kubernetes' own structures, which its API server checks. */
const native = z.record(text, z.unknown()).meta({ id: 'native' });
const natives = z.array(native);
const auth = z.enum(['api-key', 'oauth', 'none']);
const scalar = z.union([text, z.number(), flag]).meta({ id: 'scalar' });
const quantities = z.record(text, z.union([text, z.number()]));
const userId = count(1).nullable();

const workload = closed({
  replicas: count(0),
  resources: closed({ requests: quantities, limits: quantities }),
  autoscaling: closed({
    enabled: flag,
    minReplicas: count(1),
    maxReplicas: count(1),
    targetCpuMillis: count(1),
  }),
  disruptionBudget: closed({ enabled: flag, maxUnavailable: z.union([count(1), text.regex(/^\d+%$/)]) }),
  drainDelaySeconds: z.int().min(0).max(300),
  spread: closed({ topologyKeys: z.array(text), required: flag }),
  podSecurityContext: closed({ runAsUser: userId, runAsGroup: userId, fsGroup: userId }),
  image: text,
  topologySpreadConstraints: natives,
  probes: closed({ startup: native, liveness: native, readiness: native }),
  deploymentAnnotations: strings,
  serviceAnnotations: strings,
  initContainers: natives,
  sidecars: natives,
  podAnnotations: strings,
  podLabels: strings,
  priorityClassName: text,
  nodeSelector: strings,
  tolerations: natives,
  affinity: native,
  hostAliases: natives,
  extraEnv: natives,
  extraVolumes: natives,
  extraVolumeMounts: natives,
}).meta({ id: 'workload' });

const alertRule = closed({
  enabled: flag,
  threshold: z.number().min(0),
  for: text.regex(/^(\d+[smhd])+$/),
  severity: text,
  runbookUrl: text,
}).meta({ id: 'alertRule' });
const alerts = parse(readFileSync('charts/svc-trust/files/alerts.yaml', 'utf8')) as { alert: string }[];
const each = (names: readonly string[], schema: z.ZodType): z.ZodType =>
  closed(Object.fromEntries(names.map((name) => [name, schema])));
const proxyUrl = orEmpty('[^@\\s]+');

const signer = { host, identitySecret: orEmpty(NAME) };
const OWN_VALUES: Record<ServiceName, z.ZodRawShape> = {
  'registry-authoring': { host, exposeAuthoring: flag },
  issuer: {
    ...signer,
    metadata: native,
    did: flag,
    certificateSecret: orEmpty(NAME),
    profile: z.enum(['svc', 'swiss', 'haip']),
    oidc: closed({ issuerUrl: orEmpty('https://.+'), clientId: text }),
    claimsCallbackUrl: orEmpty('https?://.+'),
    walletAttesters: native,
    keyAttesters: native,
  },
  'trust-list': { ...signer, auth, oauthAudience: text, exposeAuthoring: flag },
  'verifier-management': { profile: z.enum(PROFILE_NAMES) },
  'verifier-oid4vp': {
    ...signer,
    metadata: native,
    did: flag,
    certificateSecret: orEmpty(NAME),
    trustedLists: z.record(text, native),
  },
  'webhook-dispatcher': {},
  'wallet-sign-in': {
    host,
    config: native,
    oauth: closed({ tokenUrl: orEmpty('https?://.+'), clientId: text }),
  },
  'partner-portal': {
    host,
    oidc: closed({
      issuerUrl: orEmpty('https://.+'),
      clientId: text,
      operatorClaim: text,
      operatorClaimValue: text,
    }),
  },
};

/** The chart's values.schema.json. It refuses a misspelt setting, which a service would not notice. */
export function chartSchema(settings: ServiceSettings): object {
  const services = Object.entries(OWN_VALUES).map(([service, own]) => {
    const names = Object.entries(settings[service as ServiceName])
      .filter(([name, { secret }]) => !secret && !NOT_FOR_VALUES.test(name))
      .map(([name]) => [name, scalar] as const);
    const shared = { enabled: flag, existingSecret: objectName, extraSecrets: z.array(objectName), workload };
    return [service, closed({ ...shared, ...own, settings: closed(Object.fromEntries(names)) })] as const;
  });
  const values = closed({
    // Helm adds these two to the values of a subchart.
    global: native,
    enabled: flag,
    image: closed({
      registry: orEmpty('[\\w.:/-]+'),
      tag: orEmpty('\\w[\\w.-]*'),
      digests: each([...SERVICES, 'cli'], orEmpty('sha256:[0-9a-f]{64}')),
      pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
      pullSecrets: z.array(objectName),
    }),
    fullnameOverride: orEmpty('[a-z]([a-z0-9-]{0,30}[a-z0-9])?'),
    commonLabels: strings,
    commonAnnotations: strings,
    extraObjects: z.array(z.union([native, text])),
    stopped: flag,
    replacesIdentities: z.array(text.regex(/^[^\s,]+$/)),
    serviceAccount: closed({ create: flag, name: orEmpty(NAME), annotations: strings, automountToken: flag }),
    proxy: closed({ https: proxyUrl, http: proxyUrl, noProxy: z.array(text) }),
    tracing: closed({ endpoint: orEmpty('https?://.+'), sampleRatio: z.number().min(0).max(1) }),
    gateway: closed({ enabled: flag, parentRefs: natives, annotations: strings }),
    test: closed({ ignoredChecks: z.array(text), podAnnotations: strings, podLabels: strings }),
    domain: host,
    existingSecret: objectName,
    redis: closed({ enabled: flag }),
    events: closed({ enabled: z.literal([true, false, 'auto']) }),
    management: closed({
      auth,
      oauth: closed({
        issuer: text,
        audience: text,
        jwksUrl: orEmpty('https?://.+'),
        claim: text,
        claimValue: text,
        readClaimValue: text,
      }),
    }),
    registries: closed({
      acceptedHosts: z.array(text.regex(new RegExp(`^${NAME}(:\\d+)?$`))),
      anyPublicHost: flag,
    }),
    extraCaCerts: closed({ configMap: orEmpty(NAME), secret: orEmpty(NAME), key: text }),
    branding: closed({
      name: text,
      color: orEmpty('#?([0-9a-fA-F]{3}){1,2}'),
      logo: closed({ configMap: orEmpty(NAME), key: text.regex(/^[\w.-]+\.(svg|png|jpe?g|webp)$/) }),
    }),
    bootstrap: closed({
      podAnnotations: strings,
      podLabels: strings,
      enabled: flag,
      organisation: text,
      contactEmail: orEmpty('[^\\s@]+@[^\\s@]+'),
      didMethod: z.enum(['did:tdw:0.3', 'did:webvh:1.0']),
    }),
    services: closed(Object.fromEntries(services)),
    workload,
    ingress: closed({
      enabled: flag,
      className: text,
      annotations: strings,
      tlsSecret: objectName,
      tlsAtLoadBalancer: flag,
      proxyHops: count(0),
    }),
    networkPolicy: closed({
      enabled: flag,
      ingressControllers: natives,
      managementClients: natives,
      monitoring: natives,
      egress: natives,
    }),
    monitoring: closed({
      serviceMonitor: closed({ enabled: flag, interval: text.regex(/^\d+[sm]$/), labels: strings }),
      alerts: closed({
        enabled: flag,
        labels: strings,
        runbookUrl: text,
        rules: each(
          alerts.map(({ alert }) => alert),
          alertRule,
        ),
      }),
      dashboard: closed({ enabled: flag, labels: strings }),
    }),
  });
  return { $comment: 'Written by `npm run generate`.', ...z.toJSONSchema(values, { target: 'draft-7' }) };
}
