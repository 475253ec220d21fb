# The namespace, with stores for an evaluation.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: svc-trust
resources: [namespace, stores]
