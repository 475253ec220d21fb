{{/* What a service's container is given, in its Deployment and in the test. All take (list $ <service>). */}}

{{/* The settings that are not secret: the chart's, and the service's own over them. */}}
{{- define "svc-trust.allSettings" -}}
{{- $settings := include "svc-trust.settings" . | fromYaml }}
{{- range $name, $value := (last .).settings }}
{{- /* As JSON, because Helm would print a large number as 2.592e+06. */}}
{{- $_ := set $settings $name (kindIs "string" $value | ternary $value (toJson $value)) }}
{{- end }}
{{- toYaml $settings }}
{{- end }}

{{/* The content of its files, by name. */}}
{{- define "svc-trust.files" -}}
{{- $files := dict }}
{{- range $value, $file := dict "metadata" "metadata" "trustedLists" "trusted-lists" "walletAttesters" "wallet-attesters" "keyAttesters" "key-attesters" "config" "sign-in" }}
{{- with get (last $) $value }}{{ $_ := set $files (printf "%s.json" $file) (toJson .) }}{{ end }}
{{- end }}
{{- toJson $files }}
{{- end }}

{{/* Its `volumes` and `volumeMounts`. */}}
{{- define "svc-trust.storage" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $volumes := list }}
{{- $mounts := list }}
{{- if include "svc-trust.files" . | fromJson }}
{{- $volumes = append $volumes (dict "name" "metadata" "configMap" (dict "name" (printf "%s-metadata" $service.fullName))) }}
{{- $mounts = append $mounts (dict "name" "metadata" "mountPath" "/etc/svc-trust" "readOnly" true) }}
{{- end }}
{{- with include "svc-trust.caVolume" $ }}
{{- $volumes = append $volumes (fromJson .) }}
{{- $mounts = append $mounts (dict "name" "ca" "mountPath" "/etc/svc-trust-ca" "readOnly" true) }}
{{- end }}
{{- with and $service.branding (($.Values.branding).logo).configMap }}
{{- $volumes = append $volumes (dict "name" "logo" "configMap" (dict "name" .)) }}
{{- $mounts = append $mounts (dict "name" "logo" "mountPath" "/etc/svc-trust-logo" "readOnly" true) }}
{{- end }}
{{- with $service.workload }}
{{- toJson (dict "volumes" (concat $volumes .extraVolumes | default list) "volumeMounts" (concat $mounts .extraVolumeMounts | default list)) }}
{{- end }}
{{- end }}

{{/* Its image and environment. */}}
{{- define "svc-trust.serviceContainer" -}}
{{- $ := first . }}
{{- $service := last . -}}
image: {{ $service.workload.image | default (include "svc-trust.image" (list $ $service.name)) | quote }}
{{ include "svc-trust.container" $ }}
envFrom:
  {{- range prepend $service.extraSecrets $service.identitySecret | compact }}
  - secretRef: { name: {{ quote . }} }
  {{- end }}
env:
  {{- $settings := include "svc-trust.allSettings" . | fromYaml }}
  {{- /* Server-side apply refuses a variable that stands twice. */}}
  {{- range $service.workload.extraEnv }}{{ if regexMatch "^(HTTPS?_PROXY$|OTEL_)" .name }}{{ $_ := unset $settings .name }}{{ end }}{{ end }}
  {{- range $name, $value := omit $settings "NO_PROXY" }}
  {{- /* Kubernetes would expand $(NAME). */}}
  - { name: {{ $name }}, value: {{ replace "$" "$$" $value | toJson }} }
  {{- end }}
  {{- range $name, $key := include "svc-trust.secretKeys" . | fromYaml }}
  - name: {{ $name }}
    valueFrom:
      secretKeyRef: { name: {{ quote $service.existingSecret }}, key: {{ $key }} }
  {{- end }}
  {{- include "svc-trust.identity" . | indent 2 }}
  {{- range $service.workload.extraEnv }}
  {{- if ne .name "NO_PROXY" }}
  - {{ toJson . }}
  {{- else if .valueFrom }}
  - {{ dict "name" "GIVEN_NO_PROXY" "valueFrom" .valueFrom | toJson }}
  {{- end }}
  {{- end }}
  - { name: NO_PROXY, value: {{ include "svc-trust.noProxy" . | toJson }} }
{{- end }}
