# One replica of each store, with no TLS and no real password. For an evaluation only.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [mongodb.yaml, redis.yaml, rabbitmq.yaml, network-policy.yaml]
labels:
  - pairs: { app.kubernetes.io/part-of: svc-trust-stores }
    includeTemplates: true
patches:
  - target: { kind: StatefulSet }
    path: restricted.yaml
