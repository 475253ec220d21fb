{{/* The settings of (list $ <service>) that are not secret. */}}
{{- define "svc-trust.settings" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $all := include "svc-trust.allServices" $ | fromYaml }}
{{- $registry := get $all "registry-authoring" }}
{{- $trustList := get $all "trust-list" }}
{{- $auth := include "svc-trust.auth" . -}}
DRAIN_DELAY_SEC: {{ $service.workload.drainDelaySeconds | toJson | quote }}
TRUST_PROXY: {{ $.Values.ingress.proxyHops | toJson | quote }}
{{- if not $.Values.registries.anyPublicHost }}
{{- $hosts := $.Values.registries.acceptedHosts }}
{{- range list $registry $trustList }}{{ if .enabled }}{{ $hosts = append $hosts .host }}{{ end }}{{ end }}
ACCEPTED_REGISTRY_HOSTS: {{ uniq $hosts | join "," | quote }}
{{- end }}
{{- if include "svc-trust.caVolume" $ }}
NODE_EXTRA_CA_CERTS: /etc/svc-trust-ca/ca.crt
{{- end }}
{{- with ($.Values.proxy).https }}
HTTPS_PROXY: {{ quote . }}
{{- end }}
{{- with ($.Values.proxy).http }}
HTTP_PROXY: {{ quote . }}
{{- end }}
{{- with ($.Values.tracing).endpoint }}
OTEL_EXPORTER_OTLP_ENDPOINT: {{ quote . }}
OTEL_TRACES_SAMPLER: parentbased_traceidratio
OTEL_TRACES_SAMPLER_ARG: {{ dig "sampleRatio" 1 $.Values.tracing | toJson | quote }}
{{- end }}
{{- if and $.Values.replacesIdentities (has $service.name (list "registry-authoring" "issuer" "trust-list" "verifier-oid4vp")) }}
REPLACES_IDENTITY: {{ join "," $.Values.replacesIdentities | quote }}
{{- end }}
{{- with $auth }}
MANAGEMENT_AUTH: {{ . }}
{{- end }}
{{- if eq $auth "oauth" }}
MANAGEMENT_OAUTH_ISSUER: {{ quote $.Values.management.oauth.issuer }}
MANAGEMENT_OAUTH_AUDIENCE: {{ quote ($service.oauthAudience | default $.Values.management.oauth.audience) }}
MANAGEMENT_OAUTH_JWKS_URL: {{ quote $.Values.management.oauth.jwksUrl }}
{{- with $.Values.management.oauth.claim }}
MANAGEMENT_OAUTH_CLAIM: {{ quote . }}
{{- end }}
{{- with $.Values.management.oauth.claimValue }}
MANAGEMENT_OAUTH_CLAIM_VALUE: {{ quote . }}
{{- end }}
{{- with $.Values.management.oauth.readClaimValue }}
MANAGEMENT_OAUTH_READ_CLAIM_VALUE: {{ quote . }}
{{- end }}
{{- end }}
{{- if and $service.host (ne $service.name "trust-list") }}
EXTERNAL_URL: https://{{ $service.host }}
{{- end }}
{{- if has $service.name (list "issuer" "verifier-oid4vp") }}
EVENTS_ENABLED: {{ include "svc-trust.hasEvents" $ | default "false" | quote }}
{{- end }}
{{- with $prefix := $service.branding }}
{{- with ($.Values.branding).name }}
{{ $prefix }}_NAME: {{ quote . }}
{{- end }}
{{- with ($.Values.branding).color }}
{{ $prefix }}_COLOR: {{ quote . }}
{{- end }}
{{- if (($.Values.branding).logo).configMap }}
{{ $prefix }}_LOGO_FILE: /etc/svc-trust-logo/{{ $.Values.branding.logo.key }}
{{- end }}
{{- end }}

{{- if eq $service.name "issuer" }}
METADATA_CONFIG_FILE: /etc/svc-trust/metadata.json
ISSUER_PROFILE: {{ $service.profile | default "svc" }}
{{- with $service.oidc }}
{{- if .issuerUrl }}
OIDC_ISSUER_URL: {{ quote .issuerUrl }}
OIDC_CLIENT_ID: {{ quote .clientId }}
{{- end }}
{{- end }}
{{- with $service.claimsCallbackUrl }}
CLAIMS_CALLBACK_URL: {{ quote . }}
{{- end }}
{{- if $service.walletAttesters }}
WALLET_ATTESTERS_FILE: /etc/svc-trust/wallet-attesters.json
{{- end }}
{{- if $service.keyAttesters }}
KEY_ATTESTERS_FILE: /etc/svc-trust/key-attesters.json
{{- end }}
{{- else if eq $service.name "verifier-management" }}
EXTERNAL_URL: https://{{ (get $all "verifier-oid4vp").host }}
VERIFIER_PROFILE: {{ $service.profile }}
{{- else if eq $service.name "verifier-oid4vp" }}
{{- if $service.metadata }}
OPENID_CLIENT_METADATA_FILE: /etc/svc-trust/metadata.json
{{- end }}
{{- if $service.trustedLists }}
TRUSTED_LISTS_FILE: /etc/svc-trust/trusted-lists.json
{{- end }}
{{- else if eq $service.name "webhook-dispatcher" }}
{{- /* Node looks names up on these threads, and a few hosts with hanging DNS must not take them all. */}}
UV_THREADPOOL_SIZE: "64"
{{- else if eq $service.name "wallet-sign-in" }}
SIGN_IN_CONFIG_FILE: /etc/svc-trust/sign-in.json
{{- with get $all "verifier-management" }}{{ if .enabled }}
VERIFIER_URL: http://{{ .fullName }}.{{ $.Release.Namespace }}.svc
{{- end }}{{ end }}
{{- if eq $.Values.management.auth "oauth" }}
VERIFIER_OAUTH_TOKEN_URL: {{ quote $service.oauth.tokenUrl }}
VERIFIER_OAUTH_CLIENT_ID: {{ quote $service.oauth.clientId }}
{{- end }}
{{- else if eq $service.name "partner-portal" }}
OIDC_ISSUER_URL: {{ quote $service.oidc.issuerUrl }}
OIDC_CLIENT_ID: {{ quote $service.oidc.clientId }}
OPERATOR_CLAIM: {{ quote $service.oidc.operatorClaim }}
OPERATOR_CLAIM_VALUE: {{ quote $service.oidc.operatorClaimValue }}
{{- if $registry.enabled }}
REGISTRY_URL: http://{{ $registry.fullName }}.{{ $.Release.Namespace }}.svc
{{- if $registry.exposeAuthoring }}
REGISTRY_AUTHORING_URL: https://{{ $registry.host }}
{{- end }}
{{- end }}
{{- if $trustList.enabled }}
TRUST_LIST_URL: http://{{ $trustList.fullName }}.{{ $.Release.Namespace }}.svc
{{- end }}
{{- end }}
{{- end }}

{{/* The settings that (list $ <service>) takes from its existingSecret, each with its key there. */}}
{{- define "svc-trust.secretKeys" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $name := $service.name -}}
MONGODB_URL: MONGODB_URL
DATA_ENCRYPTION_KEYS: DATA_ENCRYPTION_KEYS
{{- if and $.Values.redis.enabled $service.paths }}
REDIS_URL: REDIS_URL
{{- end }}
{{- if and (include "svc-trust.hasEvents" $) (has $name (list "issuer" "verifier-oid4vp" "webhook-dispatcher")) }}
AMQP_URL: AMQP_URL
{{- end }}
{{- if eq (include "svc-trust.auth" .) "api-key" }}
MANAGEMENT_API_KEYS: {{ eq $name "trust-list" | ternary "TRUST_LIST_API_KEYS" "MANAGEMENT_API_KEYS" }}
{{- end }}
{{- if has $name (list "registry-authoring" "partner-portal") }}
OPERATOR_TOKEN: OPERATOR_TOKEN
{{- end }}
{{- if and (eq $name "issuer") ($service.oidc).issuerUrl }}
OIDC_CLIENT_SECRET: ISSUER_OIDC_CLIENT_SECRET
{{- end }}
{{- if $service.claimsCallbackUrl }}
CLAIMS_CALLBACK_SECRET: CLAIMS_CALLBACK_SECRET
{{- end }}
{{- if eq $name "wallet-sign-in" }}
{{- if contains "\"subject_claims\"" (toJson $service.config) }}
SIGN_IN_SUBJECT_KEY: SIGN_IN_SUBJECT_KEY
{{- end }}
{{- if eq $.Values.management.auth "api-key" }}
VERIFIER_API_KEY: MANAGEMENT_API_KEYS
{{- else if eq $.Values.management.auth "oauth" }}
VERIFIER_OAUTH_CLIENT_SECRET: VERIFIER_OAUTH_CLIENT_SECRET
{{- end }}
{{- end }}
{{- if eq $name "partner-portal" }}
OIDC_CLIENT_SECRET: OIDC_CLIENT_SECRET
{{- if eq (get $.Values.services "trust-list").auth "api-key" }}
TRUST_LIST_API_KEY: TRUST_LIST_API_KEYS
{{- end }}
{{- end }}
{{- end }}

{{/* The variables by which (list $ <service>) gets its certificate, or verifier-management the verifier's name. */}}
{{- define "svc-trust.identity" -}}
{{- $service := last . }}
{{- $walletSide := get (include "svc-trust.allServices" (first .) | fromYaml) "verifier-oid4vp" }}
{{- $keys := dict }}
{{- if eq $service.name "verifier-management" }}
{{- /* With a DID, it learns the certificate from verifier-oid4vp, and so needs no restart at a renewal. */}}
{{- if $walletSide.role }}
{{- $_ := set $keys "VERIFIER_DID" (list $walletSide.identitySecret "VERIFIER_DID") }}
{{- else }}
{{- $_ := set $keys "X509_CERTIFICATE_CHAIN" (list $walletSide.certificateSecret "tls.crt") }}
{{- end }}
{{- else if $service.certificateSecret }}
{{- $_ := set $keys "X509_CERTIFICATE_CHAIN" (list $service.certificateSecret "tls.crt") }}
{{- if not $service.settings.HSM_X509_KEY_ID }}
{{- $_ := set $keys "X509_SIGNING_KEY" (list $service.certificateSecret "tls.key") }}
{{- end }}
{{- end }}
{{- range $name, $source := $keys }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef: { name: {{ first $source | quote }}, key: {{ last $source }} }
{{- end }}
{{- end }}

{{/*
The NO_PROXY of (list $ <service>): the operator's, and this release's own hosts. Kubernetes expands $(NAME) from a
Secret or an earlier variable. If there is none, the text stays and matches no host.
*/}}
{{- define "svc-trust.noProxy" -}}
{{- $ := first . }}
{{- $service := last . }}
{{- $given := $service.extraSecrets | empty | ternary "" "$(NO_PROXY)" }}
{{- with $service.settings.NO_PROXY }}{{ $given = replace "$" "$$" (toString .) }}{{ end }}
{{- range $service.workload.extraEnv }}
{{- if eq .name "NO_PROXY" }}{{ $given = .valueFrom | empty | ternary (.value | default "") "$(GIVEN_NO_PROXY)" }}{{ end }}
{{- end }}
{{- $hosts := concat (list $given ".svc" ".cluster.local") (($.Values.proxy).noProxy | default list) }}
{{- range include "svc-trust.services" $ | fromYaml }}
{{- $hosts = concat $hosts (list .host .fullName (printf "%s.%s" .fullName $.Release.Namespace)) }}
{{- end }}
{{- compact $hosts | uniq | join "," }}
{{- end }}
