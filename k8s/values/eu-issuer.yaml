# An issuer of driving licences for EU wallets. It has a certificate, and no DID and no registry:
#   kubectl create secret tls issuer-certificate --cert=document-signer.pem --key=document-signer.key
# The Secret svc-trust also needs ISSUER_OIDC_CLIENT_SECRET and CLAIMS_CALLBACK_SECRET.
image:
  registry: images.example.org/svc-trust

registries:
  # Wallet providers keep the status of their attestations on hosts of their own.
  anyPublicHost: true

services:
  issuer:
    host: issuer.example.org
    did: false
    certificateSecret: issuer-certificate
    profile: haip
    oidc: { issuerUrl: 'https://login.example.org', clientId: issuer }
    claimsCallbackUrl: https://licences.example.org/claims
    walletAttesters:
      trusted_lists:
        providers: { url: 'https://trust.example.org/wallet-providers.pem', format: pem }
    metadata:
      display: [{ name: Example Licence Office, locale: en }]
      batch_credential_issuance: { batch_size: 30 }
      credential_configurations_supported:
        licence:
          format: mso_mdoc
          doctype: org.iso.18013.5.1.mDL
          issuance: { revocable: true, renewable: true, validity_seconds: 2592000 }
          credential_metadata:
            display: [{ name: Driving licence, locale: en }]
  registry-authoring: { enabled: false }
  verifier-management: { enabled: false }
  verifier-oid4vp: { enabled: false }
  trust-list: { enabled: false }
  partner-portal: { enabled: false }
