{{- $name := include "svc-trust.prefix" . }}
{{- $labels := include "svc-trust.labels" (list . "") | fromYaml }}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ merge (dict) $labels .labels | toJson }}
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
  labels: {{ merge (dict) $labels .labels | toJson }}
spec:
  {{- $release := printf "namespace=%q, job=%q" $.Release.Namespace $.Release.Name }}
  {{- $.Files.Get "files/alerts.yaml" | replace "job=\"svc-trust\"" $release | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{ merge (dict) $labels .labels | toJson }}
data:
  svc-trust.json: {{ $.Files.Get "files/dashboard.json" | toJson }}
{{- end }}
{{- end }}
