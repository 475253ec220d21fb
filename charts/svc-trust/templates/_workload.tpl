{{/* One service's objects. It takes (list $ <service>). */}}
{{- define "svc-trust.workload" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $workload := $service.workload }}
{{- $meta := include "svc-trust.meta" (list $ $service.name) }}
{{- $selector := include "svc-trust.selector" (list $ $service.name) }}
{{- $files := include "svc-trust.files" . | fromJson }}
{{- $storage := include "svc-trust.storage" . | fromJson }}
{{- $autoscales := and $workload.autoscaling.enabled (not $.Values.stopped) }}
{{- with $files }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $service.fullName }}-metadata
  {{- $meta | nindent 2 }}
data: {{ toJson . }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $service.fullName }}
  {{- include "svc-trust.meta" (list $ $service.name (dict "annotations" $workload.deploymentAnnotations)) | nindent 2 }}
spec:
  {{- if not $autoscales }}
  replicas: {{ $.Values.stopped | default false | ternary 0 $workload.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      {{- $checksum := list (include "svc-trust.allSettings" .) $files | toJson | sha256sum }}
      {{- $annotations := merge (dict "checksum/config" $checksum) $workload.podAnnotations }}
      {{- include "svc-trust.meta" (list $ $service.name (dict "labels" $workload.podLabels "annotations" $annotations)) | nindent 6 }}
    spec:
      serviceAccountName: {{ include "svc-trust.serviceAccount" $ | quote }}
      automountServiceAccountToken: {{ ($.Values.serviceAccount).automountToken | default false }}
      {{- include "svc-trust.pod" (list $ $workload) | nindent 6 }}
      {{- /* After the delay, a service takes up to 20 s for its last requests, and then closes its stores. */}}
      terminationGracePeriodSeconds: {{ add $workload.drainDelaySeconds 40 }}
      topologySpreadConstraints:
        {{- range $workload.topologySpreadConstraints }}
        - {{ merge (deepCopy .) (hasKey . "labelSelector" | ternary dict (dict "labelSelector" (dict "matchLabels" (fromYaml $selector)))) | toJson }}
        {{- else }}
        {{- range $workload.spread.topologyKeys }}
        - topologyKey: {{ quote . }}
          maxSkew: 1
          whenUnsatisfiable: {{ $workload.spread.required | ternary "DoNotSchedule" "ScheduleAnyway" }}
          {{- /* A node that the pod cannot go to, such as the control plane's, must not count as an empty place. */}}
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
        {{- end }}
        {{- end }}
      {{- with $workload.initContainers }}
      initContainers: {{ toJson . }}
      {{- end }}
      containers:
        - name: {{ $service.name }}
          {{- include "svc-trust.serviceContainer" . | nindent 10 }}
          ports:
            - { name: http, containerPort: 8080 }
            - { name: operations, containerPort: 9090 }
          {{- range $kind, $probe := $.Files.Get "files/probes.yaml" | fromYaml }}
          {{- $own := get ($workload.probes | default dict) $kind | default dict }}
          {{- if pick $own "exec" "tcpSocket" "grpc" }}{{ $_ := unset $probe "httpGet" }}{{ end }}
          {{- if ne (toString $own.enabled) "false" }}
          {{ $kind }}Probe: {{ omit (mergeOverwrite $probe $own) "enabled" | toJson }}
          {{- end }}
          {{- end }}
          resources: {{ toJson $workload.resources }}
          volumeMounts: {{ toJson $storage.volumeMounts }}
        {{- range $workload.sidecars }}
        - {{ toJson . }}
        {{- end }}
      volumes: {{ toJson $storage.volumes }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $service.fullName }}
  {{- include "svc-trust.meta" (list $ $service.name (dict "annotations" $workload.serviceAnnotations)) | nindent 2 }}
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $service.fullName }}-operations
  {{- $meta | nindent 2 }}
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
  {{- $meta | nindent 2 }}
spec:
  maxUnavailable: {{ $workload.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $selector | nindent 6 }}
{{- end }}
{{- if $autoscales }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $service.fullName }}
  {{- $meta | nindent 2 }}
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
