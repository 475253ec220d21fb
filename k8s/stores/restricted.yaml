# What the Pod Security level `restricted` asks of each store.
- { op: add, path: /spec/template/spec/automountServiceAccountToken, value: false }
- { op: add, path: /spec/template/spec/enableServiceLinks, value: false }
- op: add
  path: /spec/template/spec/securityContext
  value:
    runAsNonRoot: true
    runAsUser: 999
    runAsGroup: 999
    fsGroup: 999
    # Erlang refuses its cookie file if a remount makes it readable by the group.
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: { type: RuntimeDefault }
- op: add
  path: /spec/template/spec/containers/0/securityContext
  value: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
