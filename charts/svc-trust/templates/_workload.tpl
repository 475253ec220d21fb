{{/* One service's objects. It takes (list $ <service>). */}}
{{- define "svc-trust.workload" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $workload := $service.workload }}
{{- $labels := include "svc-trust.labels" (list $ $service.name) }}
{{- $selector := include "svc-trust.selector" (list $ $service.name) }}
{{- $settings := include "svc-trust.settings" . | fromYaml }}
{{- range $name, $value := $service.settings }}
{{- /* As JSON, because Helm would print a large number as 2.592e+06. */}}
{{- $_ := set $settings $name (kindIs "string" $value | ternary $value (toJson $value)) }}
{{- end }}
{{- $files := dict }}
{{- with $service.metadata }}{{ $_ := set $files "metadata.json" . }}{{ end }}
{{- with $service.trustedLists }}{{ $_ := set $files "trusted-lists.json" . }}{{ end }}
{{- with $service.walletAttesters }}{{ $_ := set $files "wallet-attesters.json" . }}{{ end }}
{{- with $service.keyAttesters }}{{ $_ := set $files "key-attesters.json" . }}{{ end }}
{{- with $service.config }}{{ $_ := set $files "sign-in.json" . }}{{ end }}
{{- $logo := and $service.branding (($.Values.branding).logo).configMap }}
{{- with $files }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $service.fullName }}-metadata
  labels: {{- $labels | nindent 4 }}
data:
  {{- range $name, $content := . }}
  {{ $name }}: {{ toJson $content | toJson }}
  {{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $service.fullName }}
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not $workload.autoscaling.enabled }}
  replicas: {{ $workload.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (fromYaml $labels) $workload.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- $checksum := list $settings $files | toJson | sha256sum }}
        {{- merge (dict "checksum/config" $checksum) $workload.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "svc-trust.prefix" $ }}
      automountServiceAccountToken: false
      {{- include "svc-trust.pod" (list $ $workload) | nindent 6 }}
      {{- /* After the delay, a service takes up to 20 s for its last requests, and then closes its stores. */}}
      terminationGracePeriodSeconds: {{ add $workload.drainDelaySeconds 40 }}
      topologySpreadConstraints:
        {{- range $workload.spread.topologyKeys }}
        - topologyKey: {{ quote . }}
          maxSkew: 1
          whenUnsatisfiable: {{ $workload.spread.required | ternary "DoNotSchedule" "ScheduleAnyway" }}
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
        {{- end }}
      containers:
        - name: {{ $service.name }}
          image: {{ $workload.image | default (include "svc-trust.image" (list $ $service.name)) | quote }}
          {{- include "svc-trust.container" $ | nindent 10 }}
          ports:
            - { name: http, containerPort: 8080 }
            - { name: operations, containerPort: 9090 }
          envFrom:
            {{- range prepend $service.extraSecrets $service.identitySecret | compact }}
            - secretRef: { name: {{ quote . }} }
            {{- end }}
          env:
            {{- range $name, $value := omit $settings "NO_PROXY" }}
            {{- /* Kubernetes would expand $(NAME). */}}
            - { name: {{ $name }}, value: {{ replace "$" "$$" $value | toJson }} }
            {{- end }}
            {{- range $name, $key := include "svc-trust.secretKeys" . | fromYaml }}
            - name: {{ $name }}
              valueFrom:
                secretKeyRef: { name: {{ quote $service.existingSecret }}, key: {{ $key }} }
            {{- end }}
            {{- include "svc-trust.identity" . | indent 12 }}
            {{- range $workload.extraEnv }}
            {{- if ne .name "NO_PROXY" }}
            - {{ toJson . }}
            {{- else if .valueFrom }}
            - {{ dict "name" "GIVEN_NO_PROXY" "valueFrom" .valueFrom | toJson }}
            {{- end }}
            {{- end }}
            - { name: NO_PROXY, value: {{ include "svc-trust.noProxy" . | toJson }} }
          startupProbe:
            httpGet: { path: /health/live, port: operations }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health/live, port: operations }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /health/ready, port: operations }
            periodSeconds: 5
            timeoutSeconds: 5
            {{- /* Longer than a MongoDB election, during which a 503 with Retry-After is the better answer. */}}
            failureThreshold: 6
          resources: {{ toJson $workload.resources }}
          volumeMounts:
            {{- if $files }}
            - { name: metadata, mountPath: /etc/svc-trust, readOnly: true }
            {{- end }}
            {{- if $.Values.extraCaCerts.configMap }}
            - { name: ca, mountPath: /etc/svc-trust-ca, readOnly: true }
            {{- end }}
            {{- if $logo }}
            - { name: logo, mountPath: /etc/svc-trust-logo, readOnly: true }
            {{- end }}
            {{- range $workload.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- if $files }}
        - name: metadata
          configMap: { name: {{ $service.fullName }}-metadata }
        {{- end }}
        {{- with $.Values.extraCaCerts }}
        {{- if .configMap }}
        - name: ca
          configMap: { name: {{ quote .configMap }}, items: [{ key: {{ quote .key }}, path: ca.crt }] }
        {{- end }}
        {{- end }}
        {{- with $logo }}
        - name: logo
          configMap: { name: {{ quote . }} }
        {{- end }}
        {{- range $workload.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $service.fullName }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $service.fullName }}-operations
  labels: {{- $labels | nindent 4 }}
spec:
  clusterIP: None
  {{- /* The metrics of a pod that is not ready say why it is not. */}}
  publishNotReadyAddresses: true
  selector: {{- $selector | nindent 4 }}
  ports:
    - { name: operations, port: 9090, targetPort: operations }
{{- if $workload.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $service.fullName }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: {{ $workload.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $selector | nindent 6 }}
{{- end }}
{{- if $workload.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $service.fullName }}
  labels: {{- $labels | nindent 4 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $service.fullName }} }
  minReplicas: {{ $workload.autoscaling.minReplicas }}
  maxReplicas: {{ $workload.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: {{ $workload.autoscaling.targetCpuMillis }}m }
{{- end }}
{{- end }}
