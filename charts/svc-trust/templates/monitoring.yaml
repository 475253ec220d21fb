{{- $name := include "svc-trust.prefix" . }}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  {{- include "svc-trust.meta" (list $ "" (pick . "labels")) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/instance
  selector:
    matchLabels: {{- include "svc-trust.selector" (list $ "") | nindent 6 }}
  endpoints:
    - port: operations
      interval: {{ .interval }}
      {{- /* Each metric names its service, which the Operator would rename to exported_service. */}}
      honorLabels: true
      relabelings:
        - { sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component], targetLabel: service, action: replace }
{{- end }}
{{- end }}
{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  {{- include "svc-trust.meta" (list $ "" (pick . "labels")) | nindent 2 }}
spec:
  {{- $release := printf "namespace=%q, job=%q" $.Release.Namespace $.Release.Name }}
  {{- $alerts := . }}
  {{- $rules := list }}
  {{- range $.Files.Get "files/alerts.yaml" | replace "job=\"svc-trust\"" $release | fromYamlArray }}
  {{- $runbook := printf "%s#%s" ($alerts.runbookUrl | default "docs/alerts.md") (lower .alert) }}
  {{- $rule := mergeOverwrite (merge . (dict "runbookUrl" $runbook)) (get ($alerts.rules | default dict) .alert | default dict) }}
  {{- if ne (toString $rule.enabled) "false" }}
  {{- $annotations := dict "summary" $rule.summary "runbook_url" $rule.runbookUrl }}
  {{- $expr := replace "THRESHOLD" (toJson $rule.threshold) $rule.expr }}
  {{- $rules = append $rules (dict "alert" $rule.alert "expr" $expr "for" $rule.for "labels" (dict "severity" $rule.severity) "annotations" $annotations) }}
  {{- end }}
  {{- end }}
  groups:
    - name: svc-trust
      rules: {{- toYaml $rules | nindent 8 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  {{- include "svc-trust.meta" (list $ "" (pick . "labels")) | nindent 2 }}
data:
  svc-trust.json: {{ $.Files.Get "files/dashboard.json" | toJson }}
{{- end }}
{{- end }}
