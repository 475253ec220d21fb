{{/* Short enough to leave room for "-verifier-management-operations" in 63 characters. */}}
{{- define "svc-trust.prefix" -}}
{{- if .Values.fullnameOverride -}}
{{ .Values.fullnameOverride }}
{{- else if gt (len .Release.Name) 32 -}}
{{ .Release.Name | trunc 25 | trimSuffix "-" }}-{{ .Release.Name | sha256sum | trunc 6 }}
{{- else -}}
{{ .Release.Name }}
{{- end -}}
{{- end }}

{{/* Every service by name: its facts, its values over the shared ones, and its names. Read it with fromYaml. */}}
{{- define "svc-trust.allServices" -}}
{{- $prefix := include "svc-trust.prefix" . }}
{{- $services := dict }}
{{- range $name, $facts := .Files.Get "files/services.yaml" | fromYaml }}
{{- $own := get $.Values.services $name | default dict }}
{{- $service := merge (dict "name" $name "fullName" (printf "%s-%s" $prefix $name)) (deepCopy $own) $facts }}
{{- $_ := set $service "workload" (mergeOverwrite (deepCopy $.Values.workload) ($own.workload | default dict)) }}
{{- $_ := set $service "existingSecret" ($own.existingSecret | default $.Values.existingSecret) }}
{{- if and $facts.subdomain $.Values.domain (not $own.host) }}
{{- $_ := set $service "host" (printf "%s.%s" $facts.subdomain $.Values.domain) }}
{{- end }}
{{- if eq (toString $own.did) "false" }}
{{- $_ := unset $service "role" }}
{{- else if and $facts.role (not $own.identitySecret) }}
{{- $_ := set $service "identitySecret" (printf "%s-%s" $prefix $facts.role) }}
{{- end }}
{{- $_ := set $services $name $service }}
{{- end }}
{{- toYaml $services }}
{{- end }}

{{/* The same, without those that are switched off. */}}
{{- define "svc-trust.services" -}}
{{- $enabled := dict }}
{{- range $name, $service := include "svc-trust.allServices" . | fromYaml }}
{{- if $service.enabled }}{{ $_ := set $enabled $name $service }}{{ end }}
{{- end }}
{{- toYaml $enabled }}
{{- end }}

{{/* These two take (list $ <component>). */}}
{{- define "svc-trust.selector" -}}
app.kubernetes.io/name: svc-trust
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "svc-trust.labels" -}}
{{- $ := first . -}}
{{ include "svc-trust.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $.Chart.Name $.Chart.Version | replace "+" "_" }}
{{- end }}

{{/*
An object's labels and annotations: the chart's, then its own, then the common ones. It takes (list $ <component>), and
optionally a dict of `labels` and `annotations`.
*/}}
{{- define "svc-trust.meta" -}}
{{- $ := first . }}
{{- $own := gt (len .) 2 | ternary (last .) dict }}
{{- $labels := include "svc-trust.labels" (slice . 0 2) | fromYaml -}}
labels: {{- merge $labels ($own.labels | default dict) ($.Values.commonLabels | default dict) | toYaml | nindent 2 }}
{{- with merge dict ($own.annotations | default dict) ($.Values.commonAnnotations | default dict) }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* A published chart names its images' registry in the annotation, so that a mirror in either value goes first. */}}
{{- define "svc-trust.imageRegistry" -}}
{{ .Values.image.registry | default (.Values.global).imageRegistry | default (index .Chart.Annotations "svc-trust/image-registry") | trimSuffix "/" }}
{{- end }}

{{/* It takes (list $ <program>). */}}
{{- define "svc-trust.image" -}}
{{- $ := first . -}}
{{ include "svc-trust.imageRegistry" $ }}/{{ last . }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
{{- with get ($.Values.image.digests | default dict) (last .) }}@{{ . }}{{ end }}
{{- end }}

{{- define "svc-trust.serviceAccount" -}}
{{ (.Values.serviceAccount).name | default (include "svc-trust.prefix" .) }}
{{- end }}

{{/* The public paths by host, each with its service. The Ingress and the HTTPRoutes are made from this alone. */}}
{{- define "svc-trust.routes" -}}
{{- $routes := dict }}
{{- range $service := include "svc-trust.services" . | fromYaml }}
{{- range concat ($service.paths | default list) ($service.exposeAuthoring | default false | ternary $service.authoringPaths list) }}
{{- $route := dict "path" . "service" $service.fullName }}
{{- $_ := set $routes $service.host (append (get $routes $service.host | default list) $route) }}
{{- end }}
{{- end }}
{{- toYaml $routes }}
{{- end }}

{{/* "true", or nothing. */}}
{{- define "svc-trust.hasEvents" -}}
{{- $choice := toString .Values.events.enabled }}
{{- if or (eq $choice "true") (and (eq $choice "auto") (get .Values.services "webhook-dispatcher").enabled) }}true{{ end }}
{{- end }}

{{/* The MANAGEMENT_AUTH of (list $ <service>), or nothing if it has no such setting. */}}
{{- define "svc-trust.auth" -}}
{{- $service := last . }}
{{- if and $service.management (ne $service.name "registry-authoring") }}
{{- $service.auth | default (first .).Values.management.auth }}
{{- end }}
{{- end }}

{{/* For a volume or a container. Two of one name get the same only if they are alike. */}}
{{- define "svc-trust.nameByContent" -}}
{{ .name | trunc 56 | trimSuffix "-" }}-{{ toJson . | sha256sum | trunc 6 }}
{{- end }}
