{{/* What all pods of the release share. It takes (list $ <workload>). */}}
{{- define "svc-trust.pod" -}}
{{- $ := first . }}
{{- $workload := last . -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
  {{- range $name, $id := $workload.podSecurityContext }}
  {{- if not (kindIs "invalid" $id) }}
  {{ $name }}: {{ int64 $id }}
  {{- end }}
  {{- end }}
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" "hostAliases" }}
{{- with get $workload $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "svc-trust.container" -}}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* A container that runs the CLI's image for a moment. */}}
{{- define "svc-trust.toolContainer" -}}
image: {{ include "svc-trust.image" (list . "cli") | quote }}
{{ include "svc-trust.container" . }}
resources:
  requests: { cpu: 50m, memory: 96Mi }
  limits: { memory: 256Mi }
{{- end }}

{{/* The volume of the private CA, or nothing. */}}
{{- define "svc-trust.caVolume" -}}
{{- with .Values.extraCaCerts }}
{{- $items := list (dict "key" .key "path" "ca.crt") }}
{{- if .secret }}{{ dict "name" "ca" "secret" (dict "secretName" .secret "items" $items) | toJson }}
{{- else if .configMap }}{{ dict "name" "ca" "configMap" (dict "name" .configMap "items" $items) | toJson }}
{{- end }}
{{- end }}
{{- end }}

{{/* What a container of the CLI's image needs to reach the public hosts. `env` and `volumeMounts` are lists. */}}
{{- define "svc-trust.publicAccess" -}}
{{- $env := list }}
{{- $mounts := list }}
{{- if include "svc-trust.caVolume" . }}
{{- $env = append $env (dict "name" "NODE_EXTRA_CA_CERTS" "value" "/etc/svc-trust-ca/ca.crt") }}
{{- $mounts = append $mounts (dict "name" "ca" "mountPath" "/etc/svc-trust-ca" "readOnly" true) }}
{{- end }}
{{- toYaml (dict "env" $env "volumeMounts" $mounts) }}
{{- end }}
