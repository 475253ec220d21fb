{{- define "svc-trust.bootstrapPod" -}}
{{- $services := include "svc-trust.services" . | fromYaml }}
{{- $registry := get $services "registry-authoring" | default dict -}}
metadata:
  labels: {{- include "svc-trust.labels" (list . "bootstrap") | nindent 4 }}
spec:
  serviceAccountName: {{ include "svc-trust.prefix" . }}-bootstrap
  automountServiceAccountToken: true
  restartPolicy: OnFailure
  {{- include "svc-trust.pod" (list . .Values.workload) | nindent 2 }}
  containers:
    {{- range $service := $services }}
    {{- with $service.role }}
    - name: {{ . }}
      {{- include "svc-trust.toolContainer" $ | nindent 6 }}
      args:
        - onboard
        - {{ . }}
        - --secret={{ $service.identitySecret }}
        - --registry-url=http://{{ $registry.fullName }}.{{ $.Release.Namespace }}.svc
        - --method={{ $.Values.bootstrap.didMethod }}
        - --wait=600
        {{- /* Kubernetes would expand $(NAME). */}}
        - {{ printf "--name=%s %s" $.Values.bootstrap.organisation (replace "-" " " . | title) | replace "$" "$$" | toJson }}
        - {{ printf "--contact-email=%s" $.Values.bootstrap.contactEmail | replace "$" "$$" | toJson }}
      env:
        - name: OPERATOR_TOKEN
          valueFrom:
            secretKeyRef: { name: {{ quote $registry.existingSecret }}, key: OPERATOR_TOKEN }
    {{- end }}
    {{- end }}
{{- end }}

{{- if .Values.bootstrap.enabled }}
{{- $name := printf "%s-bootstrap" (include "svc-trust.prefix" .) }}
{{- $labels := include "svc-trust.labels" (list . "bootstrap") }}
{{- $pod := include "svc-trust.bootstrapPod" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
rules:
  {{- /* Kubernetes cannot limit `create` by name. Nothing here can change or delete a Secret. */}}
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create]
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get]
    resourceNames:
      {{- range include "svc-trust.services" . | fromYaml }}
      {{- with .identitySecret }}
      - {{ quote . }}
      - {{ printf "%s-owner" . | quote }}
      {{- end }}
      {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }} }
---
{{- /* Not a hook: with --wait, a hook would wait for the pods that wait for it. A Job cannot change, so each revision has its own. */}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-{{ list $pod .Release.Revision | toJson | sha256sum | trunc 8 }}
  labels: {{- $labels | nindent 4 }}
spec:
  template: {{- $pod | nindent 4 }}
{{- end }}
