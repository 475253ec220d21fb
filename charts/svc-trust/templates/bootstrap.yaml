{{- define "svc-trust.bootstrapPod" -}}
{{- $services := include "svc-trust.services" . | fromYaml }}
{{- $access := include "svc-trust.publicAccess" . | fromYaml }}
{{- $registry := get $services "registry-authoring" | default dict -}}
metadata:
  {{- $own := dict "labels" .Values.bootstrap.podLabels "annotations" .Values.bootstrap.podAnnotations }}
  {{- include "svc-trust.meta" (list . "bootstrap" $own) | nindent 2 }}
spec:
  serviceAccountName: {{ include "svc-trust.prefix" . }}-bootstrap
  automountServiceAccountToken: true
  {{- /* A pod that has failed stays, and its log says why. */}}
  restartPolicy: Never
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
        - --once
        {{- range $.Values.replacesIdentities }}
        - {{ printf "--replaces=%s" . | toJson }}
        {{- end }}
        {{- /* Kubernetes would expand $(NAME). */}}
        - {{ printf "--name=%s %s" $.Values.bootstrap.organisation (replace "-" " " . | title) | replace "$" "$$" | toJson }}
        - {{ printf "--contact-email=%s" $.Values.bootstrap.contactEmail | replace "$" "$$" | toJson }}
      env:
        - name: OPERATOR_TOKEN
          valueFrom:
            secretKeyRef: { name: {{ quote $registry.existingSecret }}, key: OPERATOR_TOKEN }
        {{- range $access.env }}
        - {{ toJson . }}
        {{- end }}
      volumeMounts: {{ toJson $access.volumeMounts }}
    {{- end }}
    {{- end }}
  volumes: [{{ include "svc-trust.caVolume" . }}]
{{- end }}

{{- if and .Values.bootstrap.enabled (not .Values.stopped) }}
{{- $name := printf "%s-bootstrap" (include "svc-trust.prefix" .) }}
{{- $meta := include "svc-trust.meta" (list . "bootstrap") }}
{{- $pod := include "svc-trust.bootstrapPod" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  {{- $meta | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  {{- $meta | nindent 2 }}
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
  {{- $meta | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }} }
---
{{- /* Not a hook: with --wait, a hook would wait for the pods that wait for it. A Job cannot change, so each revision has its own. */}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-{{ list $pod .Release.Revision | toJson | sha256sum | trunc 8 }}
  {{- $meta | nindent 2 }}
spec:
  backoffLimit: 2
  template: {{- $pod | nindent 4 }}
{{- end }}
