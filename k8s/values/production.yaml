# All but the sign-in service, on stores that you run. Identities come from `svc-trust onboard --secret`.
image:
  registry: images.example.org/svc-trust
domain: trust.example.org

management:
  auth: oauth
  oauth:
    issuer: https://login.example.org/realms/services
    audience: svc-trust
    jwksUrl: https://login.example.org/realms/services/protocol/openid-connect/certs
    claim: realm_access.roles
    claimValue: svc-trust-manage
    readClaimValue: svc-trust-read

services:
  registry-authoring:
    workload:
      autoscaling: { enabled: true }
  issuer:
    metadata:
      display: [{ name: Boat Club, locale: en }]
      credential_configurations_supported:
        membership:
          format: dc+sd-jwt
          vct: membership-v1
          credential_metadata:
            display: [{ name: Membership card, locale: en }]
            claims: [{ path: [member_number], mandatory: true }]
  verifier-management:
    workload:
      autoscaling: { enabled: true }
  verifier-oid4vp:
    metadata:
      client_id: ${client-id}
      client_name: Boat Club
    workload:
      autoscaling: { enabled: true, maxReplicas: 20 }
      resources:
        requests: { cpu: 500m }
  partner-portal:
    oidc:
      issuerUrl: https://login.example.org/realms/partners
      clientId: partner-portal
      operatorClaim: realm_access.roles
      operatorClaimValue: svc-operator

ingress:
  annotations: { cert-manager.io/cluster-issuer: letsencrypt }

networkPolicy:
  managementClients:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: business-systems }

monitoring:
  serviceMonitor: { enabled: true }
  alerts: { enabled: true, runbookUrl: 'https://wiki.example.org/svc-trust/alerts' }
  dashboard: { enabled: true }
