{{- $routes := include "svc-trust.routes" . | fromYaml }}
{{- if and .Values.ingress.enabled $routes }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "svc-trust.prefix" . }}
  {{- /* ingress-nginx would refuse a presentation over 1 MiB. The services have limits of their own. */}}
  {{- $submission := (get (include "svc-trust.allServices" . | fromYaml) "verifier-oid4vp").settings | default dict | dig "MAX_SUBMISSION_BYTES" 0 | int64 }}
  {{- $limit := dict "nginx.ingress.kubernetes.io/proxy-body-size" (gt $submission 6291456 | ternary "21m" "6m") }}
  {{- include "svc-trust.meta" (list . "" (dict "annotations" (merge dict (.Values.ingress.annotations | default dict) $limit))) | nindent 2 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if not .Values.ingress.tlsAtLoadBalancer }}
  tls:
    - secretName: {{ quote .Values.ingress.tlsSecret }}
      hosts: {{ keys $routes | sortAlpha | toJson }}
  {{- end }}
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
