# An issuer and a verifier for the swiyu wallets, in the government's sandbox. docs/swiss.md has the steps. Three Secrets:
#   swiss-issuer      ISSUER_ID, DID_SDJWT_VERIFICATION_METHOD, SDJWT_KEY, DID_STATUS_LIST_VERIFICATION_METHOD,
#                     STATUS_LIST_KEY, SVC_PARTNER_ID and the SVC_STATUS_REGISTRY_* settings
#   swiss-verifier    VERIFIER_DID, DID_VERIFICATION_METHOD and SIGNING_KEY
#   swiss-trust-api   TRUST_AUTHORING_CUSTOMER_KEY, _CUSTOMER_SECRET and _BOOTSTRAP_REFRESH_TOKEN
image:
  registry: images.example.org/svc-trust

domain: id.example.org

registries:
  acceptedHosts:
    - identifier-reg.trust-infra.swiyu-int.admin.ch
    - status-reg.trust-infra.swiyu-int.admin.ch
    - trust-reg.trust-infra.swiyu-int.admin.ch

services:
  issuer:
    profile: swiss
    identitySecret: swiss-issuer
    settings:
      TRUST_REGISTRY_URL: &registry https://trust-reg.trust-infra.swiyu-int.admin.ch
      TRUST_ANCHOR_DIDS: did:webvh:QmdVPcfEJgvQAJKEjaTWAhskT1kc59KZQiXNenqHBB7iH5:identifier-reg.trust-infra.swiyu-int.admin.ch:api:v1:did:4c131dc4-ced1-454b-bbd4-9401c7512e37
    metadata:
      display: [{ name: Example Boat Club, locale: en }]
      batch_credential_issuance: { batch_size: 10 }
      credential_configurations_supported:
        membership:
          format: dc+sd-jwt
          vct: example-membership-v1
          issuance: { revocable: true }
          credential_metadata:
            display: [{ name: Membership card, locale: en }]
  verifier-management:
    profile: swiss
    extraSecrets: [swiss-trust-api]
    settings:
      TRUST_REGISTRY_URL: *registry
      # The signer of trust statements, and that of public queries.
      TRUST_ANCHOR_DIDS: did:webvh:QmdVPcfEJgvQAJKEjaTWAhskT1kc59KZQiXNenqHBB7iH5:identifier-reg.trust-infra.swiyu-int.admin.ch:api:v1:did:4c131dc4-ced1-454b-bbd4-9401c7512e37,did:webvh:QmNTHuhETA3u2ypoujoaEMaZGKf5HpPwkV6ktfgzu7JzMp:identifier-reg.trust-infra.swiyu-int.admin.ch:api:v1:did:5e5de412-0e7d-4982-a0ed-bd55a0f25a04
      TRUST_AUTHORING_URL: https://trust-reg-api.trust-infra.swiyu-int.admin.ch
      TRUST_AUTHORING_TOKEN_URL: https://keymanager-prd.api.admin.ch/keycloak/realms/APIGW/protocol/openid-connect/token
  verifier-oid4vp:
    identitySecret: swiss-verifier
    metadata:
      client_name: Example Boat Club
    settings:
      MAX_SUBMISSION_BYTES: '22020096'
  registry-authoring: { enabled: false }
  trust-list: { enabled: false }
  partner-portal: { enabled: false }
