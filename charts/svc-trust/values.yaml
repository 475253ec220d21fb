# README.md is made from this file. k8s/values has complete examples, and docs/deploy.md walks through them.

global:
  # The registry of the images, where image.registry is empty.
  imageRegistry: ''

image:
  # Required, here or in global.imageRegistry, unless the chart is a published one. An image is <registry>/<service>:<tag>.
  registry: ''
  # Without it, the chart's appVersion.
  tag: ''
  # Pins images, such as { issuer: 'sha256:…' }. The keys are the services, and cli for the bootstrap Job and the test.
  digests: {}
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # The names of Secrets.
  pullSecrets: []

# The start of every object's name, in place of the release's name. It has at most 32 characters.
# Choose it before the first install: it also names the identity Secrets, and the registry's Service in them.
fullnameOverride: ''
# For every object and pod of the chart.
commonLabels: {}
# For every object and pod of the chart.
commonAnnotations: {}
# Further manifests. An object gets the chart's labels and is otherwise left alone. A text is a Helm template.
extraObjects: []

# Stops every service, also those that autoscale, as a restore needs it.
stopped: false

# The DIDs and registry hosts that this release may give up for new ones. Otherwise such a change is refused.
replacesIdentities: []

serviceAccount:
  # With false, `name` names one that exists.
  create: true
  # Without it, the release's name.
  name: ''
  # Such as those for a cloud's workload identity.
  annotations: {}
  # The services need no token. A sidecar may.
  automountToken: false

# The public hosts are registry.<domain>, issuer.<domain>, verifier.<domain>, trust.<domain>, portal.<domain> and
# sign-in.<domain>. A service's `host` replaces its own. The registry's is part of every DID, so it must never change.
domain: ''

# An existing Secret with these keys. Each service is given only those that it needs.
#   MONGODB_URL, DATA_ENCRYPTION_KEYS   all services
#   REDIS_URL                           with redis.enabled
#   AMQP_URL                            with events
#   MANAGEMENT_API_KEYS                 issuer, verifier-management, webhook-dispatcher and wallet-sign-in, with api-key
#   TRUST_LIST_API_KEYS                 trust-list with api-key, and partner-portal
#   OPERATOR_TOKEN                      registry-authoring, partner-portal and the bootstrap Job
#   OIDC_CLIENT_SECRET                  partner-portal
#   SIGN_IN_SUBJECT_KEY                 wallet-sign-in, if a scope has subject_claims
#   VERIFIER_OAUTH_CLIENT_SECRET        wallet-sign-in, with oauth
# A service's `existingSecret` replaces it, which gives that service a database user of its own.
existingSecret: svc-trust

redis:
  # Only the issuer needs Redis. Without it, each replica counts rate limits by itself.
  enabled: true

events:
  # Whether the issuer and the verifier publish events to RabbitMQ. With auto, they do if webhook-dispatcher is on.
  enabled: auto

management:
  # How callers of /management are authenticated: api-key, oauth or none.
  auth: api-key
  oauth:
    issuer: ''
    audience: ''
    jwksUrl: ''
    # A token must have claimValue in this claim, such as scope or roles. Without a claim, every token may manage.
    claim: ''
    claimValue: ''
    # A value that allows only GET.
    readClaimValue: ''

registries:
  # DIDs, status lists and trust statements are read from this release's registry and trust list, and from these.
  acceptedHosts: []
  # Read them from any public address instead. This release's own hosts must then resolve to public addresses.
  anyPublicHost: false

# A ConfigMap or a Secret with further root certificates in PEM, for a private CA.
extraCaCerts: { configMap: '', secret: '', key: ca.crt }

# A forward proxy for outbound requests. One that has a password goes instead into a service's extraSecrets, as HTTPS_PROXY.
proxy:
  # For https, such as http://proxy.example:3128.
  https: ''
  # For plain http, such as that of CRLs.
  http: ''
  # What is reached without it, beside this release's hosts and the cluster's names.
  noProxy: []

tracing:
  # An OpenTelemetry collector's OTLP/HTTP address, such as http://collector.monitoring:4318. Without it, tracing is off.
  endpoint: ''
  # The share of requests that are traced, unless their caller has decided.
  sampleRatio: 1

# The look of the portal and the sign-in pages.
branding:
  name: ''
  # In hex, such as '17406b'.
  color: ''
  # A ConfigMap with an SVG, PNG, JPEG or WebP file.
  logo: { configMap: '', key: logo.svg }

bootstrap:
  # A Job onboards this release's issuer, verifier and trust anchor in its registry, and writes their Secrets.
  # It never replaces a Secret or makes a second DID for a partner, and uninstalling leaves the Secrets.
  enabled: false
  # The partners are named "<organisation> Issuer" and so on. A name never changes.
  organisation: ''
  # The partners' contact.
  contactEmail: ''
  # Wallets such as Credo resolve only did:webvh:1.0.
  didMethod: did:tdw:0.3
  # Such as those that keep a service mesh out, whose sidecar would never let the Job end.
  podAnnotations: {}
  podLabels: {}

# Each service also takes `existingSecret`, and `workload` with any of the keys of the `workload` below.
# `settings` are those of docs/settings.md that are not secret and have no value of their own here.
# `identitySecret` is what `svc-trust onboard --secret` writes. Without it, <name>-issuer, -verifier or
# -trust-anchor, after the release or fullnameOverride. The keys of `extraSecrets` become further settings.
services:
  registry-authoring:
    enabled: true
    host: ''
    # Whether the ingress also exposes the authoring APIs and the token URL. Partners outside the cluster need them.
    exposeAuthoring: true
    settings: {}
    extraSecrets: []

  issuer:
    enabled: true
    host: ''
    identitySecret: ''
    # With false, the issuer has only its certificate, and needs no identitySecret and no registry.
    did: true
    # A Secret with the signer's certificate chain in tls.crt and its key in tls.key. With an HSM, only tls.crt.
    certificateSecret: ''
    # svc, swiss for the swiyu wallets, or haip for EU wallets, which needs certificateSecret, oidc and walletAttesters.
    profile: svc
    # Required: the content of METADATA_CONFIG_FILE.
    metadata: {}
    # Where people sign in. The redirect URI is https://<host>/oid4vci/api/signed-in, and the client's secret is
    # ISSUER_OIDC_CLIENT_SECRET in existingSecret.
    oidc: { issuerUrl: '', clientId: '' }
    # Where the issuer asks for claims. It signs with CLAIMS_CALLBACK_SECRET in existingSecret.
    claimsCallbackUrl: ''
    # The content of WALLET_ATTESTERS_FILE and KEY_ATTESTERS_FILE.
    walletAttesters: {}
    keyAttesters: {}
    settings: {}
    extraSecrets: []

  trust-list:
    enabled: true
    host: ''
    identitySecret: ''
    # As management.auth. It stands apart so that a business system's key cannot vouch for an issuer.
    auth: api-key
    # With oauth, for the same reason, an audience other than management.oauth.audience.
    oauthAudience: ''
    # Whether the ingress also exposes the route at which verifiers register queries, with QUERY_SUBMISSION_KEYS.
    exposeAuthoring: false
    settings: {}
    extraSecrets: []

  # It takes its host and its DID from verifier-oid4vp's values.
  verifier-management:
    enabled: true
    # svc, oid4vp-1.0 for strict OpenID4VP 1.0 wallets, swiss for the swiyu wallets, haip for EU wallets, or eu-age.
    profile: svc
    settings: {}
    extraSecrets: []

  verifier-oid4vp:
    enabled: true
    host: ''
    identitySecret: ''
    # With false, the verifier has only its certificate, and needs no identitySecret.
    did: true
    # A Secret with the verifier's own certificate chain in tls.crt and its key in tls.key. With an HSM, only tls.crt.
    certificateSecret: ''
    # The content of TRUSTED_LISTS_FILE: each list under its name.
    trustedLists: {}
    # The content of OPENID_CLIENT_METADATA_FILE: the name and logo that wallets show.
    metadata: {}
    settings: {}
    extraSecrets: []

  webhook-dispatcher:
    enabled: true
    settings: {}
    extraSecrets: []

  partner-portal:
    enabled: true
    host: ''
    # Required. The redirect URI is https://<host>/sign-in/callback.
    oidc: { issuerUrl: '', clientId: '', operatorClaim: '', operatorClaimValue: '' }
    settings: {}
    extraSecrets: []

  wallet-sign-in:
    enabled: false
    host: ''
    # Required: the content of SIGN_IN_CONFIG_FILE. Write a client's secret as ${shop-secret}, and give it as the key
    # APPLICATION_TEMPLATEREPLACEMENT_SHOP_SECRET of one of the extraSecrets.
    config: {}
    # With management.auth oauth: where it gets its tokens for verifier-management.
    oauth: { tokenUrl: '', clientId: '' }
    settings: {}
    extraSecrets: []

# What all services' Deployments share.
workload:
  replicas: 2
  # No CPU limit: throttling would delay answers, and a Node process uses little more than one core.
  resources:
    requests: { cpu: 100m, memory: 160Mi }
    limits: { memory: 512Mi }
  # It needs a metrics server, and replaces `replicas`.
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 10, targetCpuMillis: 600 }
  disruptionBudget: { enabled: true, maxUnavailable: 1 }
  # How long a pod that is ending serves on, until the ingress and kube-proxy have noticed.
  drainDelaySeconds: 10
  # Replicas are spread over these. With `required`, a pod waits rather than crowd one, and every node needs all the labels.
  spread: { topologyKeys: [kubernetes.io/hostname, topology.kubernetes.io/zone], required: false }
  # Kubernetes' own constraints, in place of `spread`. One without a labelSelector gets the service's.
  topologySpreadConstraints: []
  # Members of the startup, liveness and readiness probes of files/probes.yaml. `enabled: false` drops one.
  probes: { startup: {}, liveness: {}, readiness: {} }
  # The images work under any user. On OpenShift, set the three ids to null.
  podSecurityContext: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
  # A full image name in place of <registry>/<service>:<tag>, such as one with a PKCS#11 module or a digest.
  image: ''
  # On each Deployment, such as Reloader's.
  deploymentAnnotations: {}
  # On each Service that carries the API.
  serviceAnnotations: {}
  # As in a pod.
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ''
  nodeSelector: {}
  tolerations: []
  affinity: {}
  hostAliases: []
  initContainers: []
  # Further containers.
  sidecars: []
  # Further variables, as in a container. The chart adds this release's hosts and the cluster's names to NO_PROXY.
  extraEnv: []
  # Further volumes, and where the service's container mounts them.
  extraVolumes: []
  extraVolumeMounts: []

ingress:
  enabled: true
  # Without it, the cluster's default class.
  className: ''
  annotations: {}
  # The Secret with a certificate for all hosts.
  tlsSecret: svc-trust-tls
  # TLS ends at a load balancer in front, so the Ingress has no certificate. The public addresses stay https.
  tlsAtLoadBalancer: false
  # The number of proxies between a wallet and a pod, also with a Gateway. Rate limits count by the address that this yields.
  proxyHops: 1

# HTTPRoutes of the Gateway API, for the same paths as the Ingress. Switch that off unless you want both.
gateway:
  enabled: false
  # The https listeners, such as [{ name: public, namespace: gateways, sectionName: https }].
  parentRefs: []
  annotations: {}

networkPolicy:
  enabled: true
  # Who may reach the services that have public routes: the pods of the ingress controller or the Gateway.
  ingressControllers:
    - namespaceSelector:
        matchExpressions:
          - { key: kubernetes.io/metadata.name, operator: In, values: [traefik, ingress-nginx, kube-system] }
  # Who may reach the services that have /management: by default, labelled pods of this namespace.
  managementClients:
    - podSelector:
        matchLabels: { svc-trust/client: 'true' }
  # Who may reach health and metrics.
  monitoring:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }
  # With rules here, pods may reach only DNS, each other and these. They must cover the stores, the public hosts,
  # the OpenID provider and webhook targets.
  egress: []

monitoring:
  # It needs the Prometheus Operator, as the alerts do. They need the ServiceMonitor's labels on the metrics.
  serviceMonitor: { enabled: false, interval: 30s, labels: {} }
  alerts:
    enabled: false
    labels: {}
    # Where you have published docs/alerts.md. Each alert's runbook_url is this, with its name as the fragment.
    runbookUrl: ''
    # By an alert's name: enabled, threshold, for, severity and runbookUrl. docs/alerts.md has the defaults.
    rules: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard: { enabled: false, labels: { grafana_dashboard: '1' } }

# The pod of `helm test`.
test:
  # The checks that only warn, by the names in its log. That is for what the pod cannot reach, such as a sidecar.
  ignoredChecks: []
  # Such as those that keep a service mesh out.
  podAnnotations: {}
  podLabels: {}
