# What differs between the services. The templates read it, and are otherwise the same for all.
#   subdomain   its public host is <subdomain>.<domain>
#   paths       the prefixes that the ingress sends to it
#   probePath   what `helm test` asks its public host for, if its doctor does not know that host
#   role        the role of `svc-trust onboard` whose Secret it reads
#   branding    the prefix of its settings for the name, logo and colour
#   management  it has /management routes
registry-authoring:
  subdomain: registry
  paths: [/api/v1/did, /api/v1/statuslist]
  authoringPaths: [/api/v1/identifier, /api/v1/status, /api/v2/status, /oauth/token]
  management: true
issuer:
  subdomain: issuer
  paths:
    - /oid4vci
    - /.well-known/openid-credential-issuer
    - /.well-known/oauth-authorization-server
    - /.well-known/openid-configuration
  role: issuer
  management: true
trust-list:
  subdomain: trust
  paths: [/api/v1/truststatements, /api/v2]
  authoringPaths: [/api/v1/trust/vqps-submissions]
  probePath: /api/v1/truststatements/did:web:nobody.invalid
  role: trust-anchor
  management: true
verifier-management:
  management: true
verifier-oid4vp:
  subdomain: verifier
  paths: [/oid4vp]
  role: verifier
webhook-dispatcher:
  management: true
partner-portal:
  subdomain: portal
  # The portal has no /management, and its operations port is another, so all its paths are public.
  paths: [/]
  branding: PORTAL
wallet-sign-in:
  subdomain: sign-in
  paths: [/]
  branding: SIGN_IN
