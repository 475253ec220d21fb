{{- include "svc-trust.validate" . -}}
{{- if ne (toString (.Values.serviceAccount).create) "false" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "svc-trust.serviceAccount" . | quote }}
  {{- include "svc-trust.meta" (list . "" (dict "annotations" (.Values.serviceAccount).annotations)) | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
{{- range include "svc-trust.services" . | fromYaml }}
{{ include "svc-trust.workload" (list $ .) }}
{{- end }}
