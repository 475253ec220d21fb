{{- include "svc-trust.validate" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "svc-trust.prefix" . }}
  labels: {{- include "svc-trust.labels" (list . "") | nindent 4 }}
automountServiceAccountToken: false
{{- range include "svc-trust.services" . | fromYaml }}
{{ include "svc-trust.workload" (list $ .) }}
{{- end }}
