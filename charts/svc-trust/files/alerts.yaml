# docs/alerts.md says what to do about each. The chart narrows the job's selector to its own release, and puts in the
# threshold. `monitoring.alerts.rules` changes an alert's threshold, for and severity.

- alert: SvcTrustNoMetrics
  expr: absent(up{job="svc-trust"}) or count(up{job="svc-trust"}) < THRESHOLD
  threshold: 1
  for: 5m
  severity: critical
  summary: 'Prometheus finds too few pods of the release. With none, no other alert can fire.'

- alert: SvcTrustServiceDown
  expr: sum by (namespace, service) (up{job="svc-trust"}) < THRESHOLD
  threshold: 1
  for: 2m
  severity: critical
  summary: '{{ $value }} replicas of {{ $labels.service }} answer.'

- alert: SvcTrustDependencyDown
  expr: count by (namespace, service, dependency) (svc_dependency_up{job="svc-trust"} == 0) > THRESHOLD
  threshold: 0
  for: 2m
  severity: critical
  summary: 'A replica of {{ $labels.service }} cannot use {{ $labels.dependency }}.'

- alert: SvcTrustServerErrors
  expr: |
    sum by (namespace, service) (rate(svc_http_request_duration_seconds_count{job="svc-trust", status=~"5.."}[5m]))
      / sum by (namespace, service) (rate(svc_http_request_duration_seconds_count{job="svc-trust"}[5m])) > THRESHOLD
  threshold: 0.01
  for: 5m
  severity: critical
  summary: '{{ $labels.service }} answers {{ $value | humanizePercentage }} of its requests with 5xx.'

- alert: SvcTrustOverloaded
  expr: sum by (namespace, service) (rate(svc_http_requests_shed_total{job="svc-trust"}[5m])) > THRESHOLD
  threshold: 0
  for: 10m
  severity: critical
  summary: '{{ $labels.service }} sheds {{ $value | humanize }} requests a second.'

# Reads of a verification are left out, because ?wait holds them on purpose.
- alert: SvcTrustSlowAnswers
  expr: |
    histogram_quantile(0.99, sum by (namespace, service, le) (
      rate(svc_http_request_duration_seconds_bucket{job="svc-trust", route!="/management/api/verifications/:id"}[5m])
    )) > THRESHOLD
  threshold: 1
  for: 10m
  severity: warning
  summary: 'One in a hundred answers of {{ $labels.service }} takes over {{ $value | humanizeDuration }}.'

- alert: SvcTrustIssuersUnreadable
  expr: |
    sum by (namespace) (rate(svc_verifications_completed_total{job="svc-trust", result=~"unresolvable_status_list|public_key_of_issuer_unresolvable"}[5m]))
      / sum by (namespace) (rate(svc_verifications_completed_total{job="svc-trust"}[5m])) > THRESHOLD
  threshold: 0.05
  for: 5m
  severity: critical
  summary: '{{ $value | humanizePercentage }} of verifications fail because a DID or status list cannot be read.'

- alert: SvcTrustStatusChangeUnpublished
  expr: max by (namespace, service) (svc_status_changes_oldest_age_seconds{job="svc-trust"}) > THRESHOLD
  threshold: 60
  for: 1m
  severity: critical
  summary: 'A revocation or suspension of {{ $labels.service }} has not reached the registry.'

- alert: SvcTrustStatusListsNearlyFull
  expr: max by (namespace) (svc_status_list_entries_left{job="svc-trust", service="issuer"}) < THRESHOLD
  threshold: 1000
  for: 15m
  severity: warning
  summary: "The issuer's emptiest status list has {{ $value }} entries left."

- alert: SvcTrustEventsUnpublished
  expr: max by (namespace, service) (svc_outbox_oldest_age_seconds{job="svc-trust"}) > THRESHOLD
  threshold: 120
  for: 2m
  severity: warning
  summary: 'Events of {{ $labels.service }} are not reaching RabbitMQ.'

- alert: SvcTrustEventsUnreceipted
  expr: max by (namespace, service) (svc_events_unreceipted_oldest_age_seconds{job="svc-trust"}) > THRESHOLD
  threshold: 600
  for: 5m
  severity: warning
  summary: 'Events of {{ $labels.service }} reach RabbitMQ, but no dispatcher has stored them.'

- alert: SvcTrustEventsQueued
  expr: max by (namespace) (svc_events_queued{job="svc-trust"}) > THRESHOLD
  threshold: 1000
  for: 10m
  severity: warning
  summary: 'The dispatcher is not keeping up with its queue.'

- alert: SvcTrustDeadLetters
  expr: max by (namespace) (svc_events_dead_letters{job="svc-trust"}) > THRESHOLD
  threshold: 0
  for: 5m
  severity: warning
  summary: 'The dead-letter queue holds messages that the dispatcher could not read.'

- alert: SvcTrustWebhooksDelayed
  expr: max by (namespace) (svc_webhook_oldest_pending_age_seconds{job="svc-trust"}) > THRESHOLD
  threshold: 900
  for: 5m
  severity: warning
  summary: 'A webhook endpoint has been failing for {{ $value | humanizeDuration }}.'

- alert: SvcTrustTrustedListStale
  expr: sum by (namespace, list) (svc_trusted_list_stale{job="svc-trust"}) > THRESHOLD
  threshold: 0
  for: 5m
  severity: critical
  summary: 'The trusted list {{ $labels.list }} is stale, so credentials that depend on it are refused.'

- alert: SvcTrustTrustedListUnreadable
  expr: sum by (namespace, list) (svc_trusted_list_refresh_failing{job="svc-trust"}) > THRESHOLD
  threshold: 0
  for: 1h
  severity: warning
  summary: 'The trusted list {{ $labels.list }} cannot be refreshed, and will go stale at its next update.'

- alert: SvcTrustCertificateExpiring
  expr: min by (namespace, service) (svc_certificate_days_left{job="svc-trust"}) < THRESHOLD
  threshold: 30
  for: 5m
  severity: warning
  summary: 'The certificate of {{ $labels.service }} has {{ $value | humanize }} days left.'
