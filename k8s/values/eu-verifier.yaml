# A verifier for EU and phone wallets. It has a certificate, and no DID and no registry:
#   kubectl create secret tls verifier-certificate --cert=reader.pem --key=reader.key
image:
  registry: images.example.org/svc-trust

registries:
  # Issuers keep their status lists on hosts of their own.
  anyPublicHost: true

redis:
  enabled: false

services:
  verifier-management:
    profile: haip
  verifier-oid4vp:
    host: verify.shop.example.org
    did: false
    certificateSecret: verifier-certificate
    trustedLists:
      partners:
        url: https://trust.example.org/issuers.pem
        format: pem
  registry-authoring: { enabled: false }
  issuer: { enabled: false }
  trust-list: { enabled: false }
  webhook-dispatcher: { enabled: false }
  partner-portal: { enabled: false }
