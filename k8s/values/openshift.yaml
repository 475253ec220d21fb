# What OpenShift needs, over one of the other files. It gives each pod a user id of its own, and has its router and
# its Prometheus in other namespaces than the default policies admit.
workload:
  podSecurityContext: { runAsUser: null, runAsGroup: null, fsGroup: null }

networkPolicy:
  ingressControllers:
    - namespaceSelector:
        matchLabels: { policy-group.network.openshift.io/ingress: '' }
  monitoring:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: openshift-user-workload-monitoring }
