{{- /*
Each service's doctor runs first, in its own image and with the Secrets as they are now. A running pod may still have
earlier ones. They are init containers, because `helm test --logs` needs a pod with one container.
*/}}
{{- $services := include "svc-trust.services" . | fromYaml }}
{{- $access := include "svc-trust.publicAccess" . | fromYaml }}
{{- $reports := dict "name" "reports" "mountPath" "/reports" }}
{{- $volumes := list (dict "name" "reports" "emptyDir" (dict "medium" "Memory" "sizeLimit" "8Mi")) }}
{{- with include "svc-trust.caVolume" . }}{{ $volumes = append $volumes (fromJson .) }}{{ end }}
{{- $checked := list }}
{{- $started := list }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "svc-trust.prefix" . }}-test
  {{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" }}
  {{- include "svc-trust.meta" (list . "test" (dict "labels" (.Values.test).podLabels "annotations" (merge $hook ((.Values.test).podAnnotations | default dict)))) | nindent 2 }}
spec:
  serviceAccountName: {{ include "svc-trust.serviceAccount" . | quote }}
  automountServiceAccountToken: false
  restartPolicy: Never
  {{- include "svc-trust.pod" (list . .Values.workload) | nindent 2 }}
  initContainers:
    {{- range $name := keys $services | sortAlpha }}
    {{- $service := get $services $name }}
    {{- $guarded := and (not (empty $service.management)) (ne (include "svc-trust.auth" (list $ $service)) "none") }}
    {{- $checked = append $checked (dict "name" $name "host" $service.fullName "managed" (not (empty $service.management)) "guarded" $guarded "publicHost" $service.host "probePath" $service.probePath) }}
    {{- /* Two services may give different volumes or containers one name, and the same ones must stand once. */}}
    {{- $storage := include "svc-trust.storage" (list $ $service) | fromJson }}
    {{- $names := dict }}
    {{- range $storage.volumes }}
    {{- $_ := set $names .name (include "svc-trust.nameByContent" .) }}
    {{- $volumes = append $volumes (set . "name" (get $names .name)) }}
    {{- end }}
    {{- range $storage.volumeMounts }}{{ $_ := set . "name" (get $names .name) }}{{ end }}
    {{- range $service.workload.initContainers }}
    {{- range .volumeMounts }}{{ $_ := set . "name" (get $names .name) }}{{ end }}
    {{- $_ := set . "name" (include "svc-trust.nameByContent" .) }}
    {{- if not (has .name $started) }}
    {{- $started = append $started .name }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
    {{- /* A lost identity would keep the pod from starting, where the doctor can name what it lacks. */}}
    {{- $container := include "svc-trust.serviceContainer" (list $ $service) | fromYaml }}
    {{- if $service.identitySecret }}{{ $_ := set (first $container.envFrom).secretRef "optional" true }}{{ end }}
    {{- range $container.env }}{{ if and (eq .name "VERIFIER_DID") (.valueFrom).secretKeyRef }}{{ $_ := set .valueFrom.secretKeyRef "optional" true }}{{ end }}{{ end }}
    - name: {{ $name }}
      {{- toYaml $container | nindent 6 }}
      command: [sh, -c, 'node /app/main.mjs --doctor --json --send-event >/reports/{{ $name }}.json 2>/reports/{{ $name }}.log; true']
      resources: {{ toJson $service.workload.resources }}
      volumeMounts: {{ append $storage.volumeMounts $reports | toJson }}
    {{- end }}
  containers:
    - name: test
      {{- include "svc-trust.toolContainer" . | nindent 6 }}
      command: [node, --input-type=module, --eval, {{ .Files.Get "files/test.mjs" | toJson }}]
      env:
        - { name: SERVICES, value: {{ toJson $checked | toJson }} }
        - { name: IGNORED_CHECKS, value: {{ (.Values.test).ignoredChecks | default list | toJson | toJson }} }
        {{- range $access.env }}
        - {{ toJson . }}
        {{- end }}
      volumeMounts: {{ append $access.volumeMounts $reports | toJson }}
  volumes: {{ uniq $volumes | toJson }}
