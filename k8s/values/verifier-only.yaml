# A verifier in someone else's ecosystem. Its only store is MongoDB, and the business system reads results with
# ?wait. For webhooks, switch webhook-dispatcher on and add AMQP_URL to the Secret.
image:
  registry: images.example.org/svc-trust

registries:
  acceptedHosts: [registry.trust.example.org, trust.trust.example.org]

redis:
  enabled: false

services:
  verifier-management:
    # Strict OpenID4VP 1.0 wallets need this profile. Without it, svc.
    profile: oid4vp-1.0
  verifier-oid4vp:
    host: verify.shop.example.org
    metadata:
      client_id: ${client-id}
      client_name: Example Shop
  registry-authoring: { enabled: false }
  issuer: { enabled: false }
  trust-list: { enabled: false }
  webhook-dispatcher: { enabled: false }
  partner-portal: { enabled: false }
