{{- define "svc-trust.egress" -}}
egress:
  - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
  - to:
      - podSelector:
          matchLabels: {{- include "svc-trust.selector" (list . "") | nindent 12 }}
  {{- range .Values.networkPolicy.egress }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- range $service := include "svc-trust.services" . | fromYaml }}
{{- $own := list "test" }}
{{- if has $service.name (list "registry-authoring" "trust-list") }}{{ $own = append $own "partner-portal" }}{{ end }}
{{- if eq $service.name "registry-authoring" }}{{ $own = concat $own (list "issuer" "trust-list" "bootstrap") }}{{ end }}
{{- if eq $service.name "trust-list" }}{{ $own = concat $own (list "issuer" "verifier-management") }}{{ end }}
{{- if eq $service.name "verifier-management" }}{{ $own = append $own "wallet-sign-in" }}{{ end }}
{{- $outside := concat ($service.paths | empty | ternary list $policy.ingressControllers) ($service.management | empty | ternary list $policy.managementClients) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $service.fullName }}
  {{- include "svc-trust.meta" (list $ $service.name) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "svc-trust.selector" (list $ $service.name) | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  {{- /* Each rule names at least one of our own pods: a rule with no peer would admit everyone. */}}
  ingress:
    - ports: [{ port: 8080 }]
      from:
        - podSelector:
            matchLabels: {{- include "svc-trust.selector" (list $ "") | nindent 14 }}
            matchExpressions:
              - { key: app.kubernetes.io/component, operator: In, values: {{ toJson $own }} }
        {{- range $outside }}
        - {{ toJson . }}
        {{- end }}
    - ports: [{ port: 9090 }]
      from:
        - podSelector:
            matchLabels: {{- include "svc-trust.selector" (list $ "test") | nindent 14 }}
        {{- range $policy.monitoring }}
        - {{ toJson . }}
        {{- end }}
  {{- if $policy.egress }}{{ include "svc-trust.egress" $ | nindent 2 }}{{ end }}
{{- end }}
{{- if $policy.egress }}
---
{{- /* Otherwise the doctors would reach what the services cannot. */}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "svc-trust.prefix" . }}-test
  {{- include "svc-trust.meta" (list . "test") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "svc-trust.selector" (list . "test") | nindent 6 }}
  policyTypes: [Egress]
  {{- include "svc-trust.egress" . | nindent 2 }}
{{- end }}
{{- end }}
