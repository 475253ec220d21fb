{{- $routes := dict }}
{{- range $service := include "svc-trust.services" . | fromYaml }}
{{- range concat ($service.paths | default list) ($service.exposeAuthoring | default false | ternary $service.authoringPaths list) }}
{{- $route := dict "path" . "service" $service.fullName }}
{{- $_ := set $routes $service.host (append (get $routes $service.host | default list) $route) }}
{{- end }}
{{- end }}
{{- if and .Values.ingress.enabled $routes }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "svc-trust.prefix" . }}
  labels: {{- include "svc-trust.labels" (list . "") | nindent 4 }}
  {{- /* ingress-nginx would refuse a presentation over 1 MiB. The services have limits of their own. */}}
  {{- $submission := (get (include "svc-trust.allServices" . | fromYaml) "verifier-oid4vp").settings | default dict | dig "MAX_SUBMISSION_BYTES" 0 | int64 }}
  annotations: {{ merge (deepCopy (.Values.ingress.annotations | default dict)) (dict "nginx.ingress.kubernetes.io/proxy-body-size" (gt $submission 6291456 | ternary "21m" "6m")) | toJson }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - secretName: {{ quote .Values.ingress.tlsSecret }}
      hosts: {{ keys $routes | sortAlpha | toJson }}
  rules:
    {{- range $host, $paths := $routes }}
    - host: {{ quote $host }}
      http:
        paths:
          {{- range $paths }}
          - path: {{ .path }}
            {{- /* ingress-nginx refuses a dot in a Prefix path. Controllers read the other type as a prefix too. */}}
            pathType: {{ contains "." .path | ternary "ImplementationSpecific" "Prefix" }}
            backend:
              service: { name: {{ .service }}, port: { name: http } }
          {{- end }}
    {{- end }}
{{- end }}
