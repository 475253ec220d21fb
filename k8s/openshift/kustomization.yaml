# The evaluation stores without their fixed user id, which OpenShift refuses.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../stores]
patches:
  - target: { kind: StatefulSet }
    patch: |
      - { op: remove, path: /spec/template/spec/securityContext/runAsUser }
      - { op: remove, path: /spec/template/spec/securityContext/runAsGroup }
      - { op: remove, path: /spec/template/spec/securityContext/fsGroup }
