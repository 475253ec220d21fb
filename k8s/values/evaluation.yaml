# A whole ecosystem on one small node, with the stores of k8s/stores. Give your own image.registry and domain.
image:
  registry: images.example.org/svc-trust
domain: trust.example.org

bootstrap:
  enabled: true
  organisation: Demo
  contactEmail: demo@example.org

workload:
  replicas: 1
  resources:
    requests: { cpu: 25m }

services:
  issuer:
    metadata:
      display: [{ name: Demo Issuer, locale: en }]
      credential_configurations_supported:
        demo-id:
          format: dc+sd-jwt
          vct: demo-id-v1
          credential_metadata:
            display: [{ name: Demo ID, locale: en }]
            claims:
              - { path: [given_name], mandatory: true }
              - { path: [family_name], mandatory: true }
              - { path: [birth_date], mandatory: true }
  # It needs an OpenID provider.
  partner-portal:
    enabled: false
