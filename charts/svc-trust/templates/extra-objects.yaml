{{- range .Values.extraObjects }}
---
{{- if kindIs "string" . }}
{{ tpl . $ }}
{{- else }}
{{- /* Not a template: an ExternalSecret, for one, has {{ }} of its own. */}}
{{ merge (deepCopy .) (dict "metadata" (include "svc-trust.meta" (list $ "") | fromYaml)) | toYaml }}
{{- end }}
{{- end }}
