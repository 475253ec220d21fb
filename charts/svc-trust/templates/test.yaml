{{- $services := list }}
{{- range include "svc-trust.services" . | fromYaml }}
{{- $guarded := and (not (empty .management)) (ne (include "svc-trust.auth" (list $ .)) "none") }}
{{- $services = append $services (dict "host" .fullName "guarded" $guarded) }}
{{- end }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "svc-trust.prefix" . }}-test
  labels: {{- include "svc-trust.labels" (list . "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  serviceAccountName: {{ include "svc-trust.prefix" . }}
  automountServiceAccountToken: false
  restartPolicy: Never
  {{- include "svc-trust.pod" (list . .Values.workload) | nindent 2 }}
  containers:
    - name: test
      {{- include "svc-trust.toolContainer" . | nindent 6 }}
      command: [node, --input-type=module, --eval, {{ .Files.Get "files/test.mjs" | toJson }}]
      env:
        - { name: SERVICES, value: {{ toJson $services | toJson }} }
