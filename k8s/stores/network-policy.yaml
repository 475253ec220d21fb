apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stores
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: svc-trust-stores }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: svc-trust }
