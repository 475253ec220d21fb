{{/* Fails with every contradiction among the values. values.schema.json has checked each by itself. */}}
{{- define "svc-trust.validate" -}}
{{- $all := include "svc-trust.allServices" . | fromYaml }}
{{- $on := include "svc-trust.services" . | fromYaml }}
{{- $faults := list }}

{{- if not $on }}
{{- $faults = append $faults "Every service is switched off, so there is nothing to install." }}
{{- end }}
{{- if not (or .Values.fullnameOverride (regexMatch "^[a-z][a-z0-9-]*$" .Release.Name)) }}
{{- $faults = append $faults "The release's name must start with a letter and have no dot, because Services are named after it." }}
{{- end }}
{{- if not (include "svc-trust.imageRegistry" .) }}
{{- $faults = append $faults "image.registry is not set. Name the registry to which the images were pushed, there or in global.imageRegistry." }}
{{- end }}

{{- $hosts := dict }}
{{- $walletSide := get $all "verifier-oid4vp" }}
{{- range $name, $service := $on }}
{{- $at := printf "services.%s" $name }}
{{- if and $service.subdomain (not $service.host) }}
{{- $faults = append $faults (printf "%s has no public host. Set domain, or %s.host." $at $at) }}
{{- end }}
{{- with $service.host }}{{ $_ := set $hosts . (append (get $hosts . | default list) $name) }}{{ end }}
{{- if and $service.workload.image (get ($.Values.image.digests | default dict) $name) }}
{{- $faults = append $faults (printf "%s has a workload.image, so its image.digests would be ignored. Put the digest in that image's name." $at) }}
{{- end }}
{{- with $service.workload }}
{{- if and .autoscaling.enabled (gt (int .autoscaling.minReplicas) (int .autoscaling.maxReplicas)) }}
{{- $faults = append $faults (printf "%s autoscales with minReplicas above maxReplicas." $at) }}
{{- end }}
{{- end }}
{{- if eq (include "svc-trust.auth" (list $ $service)) "oauth" }}
{{- with $.Values.management.oauth }}
{{- if not (and .issuer .audience .jwksUrl) }}
{{- $faults = append $faults "oauth is chosen, so management.oauth needs issuer, audience and jwksUrl." }}
{{- end }}
{{- end }}
{{- end }}
{{- if and $.Values.bootstrap.enabled $service.role (eq (toString $service.settings.SIGNING_KEY_MANAGEMENT_METHOD) "pkcs11") }}
{{- $faults = append $faults (printf "bootstrap makes its keys in software, but %s signs in an HSM. Publish the HSM's key with didtoolbox instead." $at) }}
{{- end }}
{{- end }}

{{- with get $on "verifier-management" }}
{{- if not $walletSide.host }}
{{- $faults = append $faults "verifier-management needs the host at which wallets reach the verifier. Set domain, or services.verifier-oid4vp.host." }}
{{- end }}
{{- if $walletSide.enabled }}
{{- range $name := list "MONGODB_DATABASE" "STORE_NAMESPACE" }}
{{- if ne (get (get $on "verifier-management").settings $name | toString) (get $walletSide.settings $name | toString) }}
{{- $faults = append $faults (printf "The two verifier services meet only in their database, so they need the same %s." $name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- if and (pick $on "verifier-management" "verifier-oid4vp") (not $walletSide.role) }}
{{- if not $walletSide.certificateSecret }}
{{- $faults = append $faults "services.verifier-oid4vp.did is false, so the verifier needs a certificateSecret." }}
{{- end }}
{{- if $walletSide.identitySecret }}
{{- $faults = append $faults "services.verifier-oid4vp.did is false, but its identitySecret would give it one. Leave out one of the two." }}
{{- end }}
{{- end }}

{{- with get $on "trust-list" }}
{{- if and (eq .auth "none") .exposeAuthoring }}
{{- $faults = append $faults "services.trust-list has exposeAuthoring and the auth none, so anyone could register a query." }}
{{- end }}
{{- if and (eq .auth "oauth") (has .oauthAudience (list "" $.Values.management.oauth.audience)) }}
{{- $faults = append $faults "services.trust-list.oauthAudience must be an audience of its own, or any business system could vouch for an issuer." }}
{{- end }}
{{- end }}

{{- with $on.issuer }}
{{- if not .metadata }}
{{- $faults = append $faults "services.issuer.metadata is empty, so the issuer has nothing to offer. Describe its credential types, or switch it off." }}
{{- end }}
{{- if not (or .role .certificateSecret) }}
{{- $faults = append $faults "services.issuer.did is false, so the issuer needs a certificateSecret." }}
{{- end }}
{{- if and (not .role) .identitySecret }}
{{- $faults = append $faults "services.issuer.did is false, but its identitySecret would give it one. Leave out one of the two." }}
{{- end }}
{{- if ne (empty (.oidc).issuerUrl) (empty (.oidc).clientId) }}
{{- $faults = append $faults "services.issuer.oidc needs both issuerUrl and clientId." }}
{{- end }}
{{- if and (eq (toString .profile) "haip") (not (and .certificateSecret (.oidc).issuerUrl .walletAttesters)) }}
{{- $faults = append $faults "services.issuer.profile is haip, which needs certificateSecret, oidc and walletAttesters." }}
{{- end }}
{{- if not $.Values.redis.enabled }}
{{- $faults = append $faults "redis.enabled is false, but the issuer keeps its nonces in Redis." }}
{{- end }}
{{- end }}

{{- with get $on "webhook-dispatcher" }}
{{- $dispatcher := . }}
{{- if not (include "svc-trust.hasEvents" $) }}
{{- $faults = append $faults "events.enabled is false, so webhook-dispatcher would have nothing to deliver. Switch it off too." }}
{{- end }}
{{- range pick $on "issuer" "verifier-oid4vp" }}
{{- if ne (.settings.STORE_NAMESPACE | default "svc-trust") ($dispatcher.settings.STORE_NAMESPACE | default "svc-trust") }}
{{- $faults = append $faults (printf "%s and webhook-dispatcher need the same STORE_NAMESPACE, because it names their queue." .name) }}
{{- end }}
{{- end }}
{{- end }}

{{- with get $on "partner-portal" }}
{{- if not (and .oidc.issuerUrl .oidc.clientId .oidc.operatorClaim .oidc.operatorClaimValue) }}
{{- $faults = append $faults "People sign in to the portal at your OpenID provider. Set all four of services.partner-portal.oidc, or switch the portal off." }}
{{- end }}
{{- if not (or (hasKey $on "registry-authoring") .settings.REGISTRY_URL) }}
{{- $faults = append $faults "The portal needs a registry. Switch registry-authoring on, give the portal the setting REGISTRY_URL, or switch it off." }}
{{- end }}
{{- if not (or (hasKey $on "trust-list") .settings.TRUST_LIST_URL) }}
{{- $faults = append $faults "The portal needs a trust list. Switch trust-list on, give the portal the setting TRUST_LIST_URL, or switch it off." }}
{{- end }}
{{- if eq (get $all "trust-list").auth "oauth" }}
{{- $faults = append $faults "services.trust-list.auth is oauth, but the portal reaches the trust list with an API key." }}
{{- end }}
{{- if gt (len (get $hosts (.host | default "") | default list)) 1 }}
{{- $faults = append $faults "The portal shares its host with another service, but its session cookie needs a host of its own." }}
{{- end }}
{{- end }}

{{- with get $on "wallet-sign-in" }}
{{- if not (and .config.clients .config.scopes) }}
{{- $faults = append $faults "services.wallet-sign-in.config needs clients and scopes. List them, or switch the service off." }}
{{- end }}
{{- range .config.clients }}
{{- if not (hasPrefix "${" (toString .secret)) }}
{{- $faults = append $faults (printf "The secret of the sign-in client %s would stand in a ConfigMap. Write a placeholder such as ${shop-secret}, and give APPLICATION_TEMPLATEREPLACEMENT_SHOP_SECRET in extraSecrets." .id) }}
{{- end }}
{{- end }}
{{- if not (or (hasKey $on "verifier-management") .settings.VERIFIER_URL) }}
{{- $faults = append $faults "wallet-sign-in needs a verifier. Switch verifier-management on, give it the setting VERIFIER_URL, or switch it off." }}
{{- end }}
{{- if and (eq $.Values.management.auth "oauth") (not (and .oauth.tokenUrl .oauth.clientId)) }}
{{- $faults = append $faults "management.auth is oauth, so services.wallet-sign-in.oauth needs tokenUrl and clientId." }}
{{- end }}
{{- if gt (len (get $hosts (.host | default "") | default list)) 1 }}
{{- $faults = append $faults "wallet-sign-in shares its host with another service, but an OpenID issuer needs a host of its own." }}
{{- end }}
{{- end }}

{{- with .Values.registries }}
{{- if and .anyPublicHost .acceptedHosts }}
{{- $faults = append $faults "registries.anyPublicHost reads from every public host, and registries.acceptedHosts from only some. Choose one." }}
{{- end }}
{{- $readers := pick $on "issuer" "trust-list" "verifier-management" "verifier-oid4vp" }}
{{- if and $readers (not (or .anyPublicHost .acceptedHosts (hasKey $on "registry-authoring"))) }}
{{- $faults = append $faults "This release has no registry, so no DID or status list could be read. List your ecosystem's hosts in registries.acceptedHosts, or set registries.anyPublicHost." }}
{{- end }}
{{- end }}

{{- $identities := list }}
{{- range $on }}{{ with .identitySecret }}{{ $identities = append $identities . }}{{ end }}{{ end }}
{{- if ne (len $identities) (len (uniq $identities)) }}
{{- $faults = append $faults "Two services have the same identitySecret, but each role has its own DID and keys." }}
{{- end }}

{{- if .Values.bootstrap.enabled }}
{{- if not (hasKey $on "registry-authoring") }}
{{- $faults = append $faults "bootstrap onboards in this release's registry, which is switched off. Run `svc-trust onboard --secret` against yours instead." }}
{{- end }}
{{- if not $identities }}
{{- $faults = append $faults "bootstrap has nothing to onboard, because the issuer, verifier-oid4vp and the trust list are switched off." }}
{{- end }}
{{- if not (and .Values.bootstrap.organisation .Values.bootstrap.contactEmail) }}
{{- $faults = append $faults "bootstrap registers partners, so it needs bootstrap.organisation and bootstrap.contactEmail." }}
{{- end }}
{{- end }}

{{- if and .Values.monitoring.alerts.enabled (not .Values.monitoring.serviceMonitor.enabled) }}
{{- $faults = append $faults "monitoring.alerts would never fire without monitoring.serviceMonitor, whose labels they select by." }}
{{- end }}
{{- if and .Values.extraCaCerts.configMap .Values.extraCaCerts.secret }}
{{- $faults = append $faults "extraCaCerts has both a configMap and a secret, but Node reads one file. Put all certificates in one of them." }}
{{- end }}
{{- if and (eq (toString (.Values.serviceAccount).create) "false") (not .Values.serviceAccount.name) }}
{{- $faults = append $faults "serviceAccount.create is false, so serviceAccount.name must name one that exists." }}
{{- end }}
{{- if and (eq (toString (.Values.serviceAccount).create) "false") (.Values.serviceAccount).annotations }}
{{- $faults = append $faults "serviceAccount.create is false, so serviceAccount.annotations would go nowhere. Put them on your own." }}
{{- end }}
{{- if and (.Values.gateway).enabled (not .Values.gateway.parentRefs) }}
{{- $faults = append $faults "gateway.parentRefs is empty, so the HTTPRoutes would attach to no Gateway." }}
{{- end }}
{{- if and (or .Values.ingress.enabled (.Values.gateway).enabled) .Values.networkPolicy.enabled (not .Values.networkPolicy.ingressControllers) }}
{{- $faults = append $faults "networkPolicy.ingressControllers is empty, so the ingress could reach no service." }}
{{- end }}

{{- with $faults }}
{{- fail (printf "fix these values:\n  - %s" (uniq . | join "\n  - ")) }}
{{- end }}
{{- end }}
