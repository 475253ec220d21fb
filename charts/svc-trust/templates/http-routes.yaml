{{- if (.Values.gateway).enabled }}
{{- range $host, $routes := include "svc-trust.routes" . | fromYaml }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: {{ include "svc-trust.prefix" $ }}-{{ $host | trunc 220 | trimSuffix "." | trimSuffix "-" }}
  {{- include "svc-trust.meta" (list $ "" (dict "annotations" $.Values.gateway.annotations)) | nindent 2 }}
spec:
  parentRefs: {{ toJson $.Values.gateway.parentRefs }}
  hostnames: [{{ quote $host }}]
  rules:
    {{- range $routes }}
    - matches: [{ path: { type: PathPrefix, value: {{ quote .path }} } }]
      backendRefs: [{ name: {{ .service }}, port: 80 }]
    {{- end }}
{{- end }}
{{- end }}
