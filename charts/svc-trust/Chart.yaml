apiVersion: v2
name: svc-trust
description: Trust infrastructure for verifiable credentials, with registry, issuer, verifier, trust list and webhooks
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
keywords: [verifiable-credentials, openid4vp, openid4vci, did]
annotations:
  licenses: Apache-2.0
