# docs/operations.md says what to do about each. The chart narrows the job's selector to its own release.
groups:
  - name: svc-trust
    rules:
      - alert: SvcTrustNoMetrics
        expr: absent(up{job="svc-trust"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Prometheus finds no pod of the release, so no other alert can fire.

      - alert: SvcTrustServiceDown
        expr: max by (namespace, service) (up{job="svc-trust"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.service }} answers.

      - alert: SvcTrustDependencyDown
        expr: min by (namespace, service, dependency) (svc_dependency_up{job="svc-trust"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A replica of {{ $labels.service }} cannot use {{ $labels.dependency }}.

      - alert: SvcTrustServerErrors
        expr: |
          sum by (namespace, service) (rate(svc_http_request_duration_seconds_count{job="svc-trust", status=~"5.."}[5m]))
            / sum by (namespace, service) (rate(svc_http_request_duration_seconds_count{job="svc-trust"}[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.service }} answers {{ $value | humanizePercentage }} of its requests with 5xx.'

      - alert: SvcTrustOverloaded
        expr: sum by (namespace, service) (rate(svc_http_requests_shed_total{job="svc-trust"}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.service }} sheds {{ $value | humanize }} requests a second.'

      # Reads of a verification are left out, because ?wait holds them on purpose.
      - alert: SvcTrustSlowAnswers
        expr: |
          histogram_quantile(0.99, sum by (namespace, service, le) (
            rate(svc_http_request_duration_seconds_bucket{job="svc-trust", route!="/management/api/verifications/:id"}[5m])
          )) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One in a hundred answers of {{ $labels.service }} takes over a second.

      - alert: SvcTrustIssuersUnreadable
        expr: |
          sum by (namespace) (rate(svc_verifications_completed_total{job="svc-trust", result=~"unresolvable_status_list|public_key_of_issuer_unresolvable"}[5m]))
            / sum by (namespace) (rate(svc_verifications_completed_total{job="svc-trust"}[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of verifications fail because a DID or status list cannot be read.'

      - alert: SvcTrustStatusChangeUnpublished
        expr: max by (namespace, service) (svc_status_changes_oldest_age_seconds{job="svc-trust"}) > 60
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A revocation or suspension of {{ $labels.service }} has not reached the registry.

      - alert: SvcTrustStatusListsNearlyFull
        expr: max by (namespace) (svc_status_list_entries_left{job="svc-trust", service="issuer"}) < 1000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: None of the issuer's status lists has 1,000 entries left.

      - alert: SvcTrustEventsUnpublished
        expr: max by (namespace, service) (svc_outbox_oldest_age_seconds{job="svc-trust"}) > 120
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Events of {{ $labels.service }} are not reaching RabbitMQ.

      - alert: SvcTrustEventsUnreceipted
        expr: max by (namespace, service) (svc_events_unreceipted_oldest_age_seconds{job="svc-trust"}) > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Events of {{ $labels.service }} reach RabbitMQ, but no dispatcher has stored them.

      - alert: SvcTrustEventsQueued
        expr: max by (namespace) (svc_events_queued{job="svc-trust"}) > 1000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The dispatcher is not keeping up with its queue.

      - alert: SvcTrustDeadLetters
        expr: max by (namespace) (svc_events_dead_letters{job="svc-trust"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The dead-letter queue holds messages that the dispatcher could not read.

      - alert: SvcTrustWebhooksDelayed
        expr: max by (namespace) (svc_webhook_oldest_pending_age_seconds{job="svc-trust"}) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A webhook endpoint has been failing for over 15 minutes.

      - alert: SvcTrustTrustedListStale
        expr: max by (namespace, list) (svc_trusted_list_stale{job="svc-trust"}) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The trusted list {{ $labels.list }} is stale, so credentials that depend on it are refused.

      - alert: SvcTrustTrustedListUnreadable
        expr: max by (namespace, list) (svc_trusted_list_refresh_failing{job="svc-trust"}) == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The trusted list {{ $labels.list }} cannot be refreshed, and will go stale at its next update.

      - alert: SvcTrustCertificateExpiring
        expr: min by (namespace, service) (svc_certificate_days_left{job="svc-trust"}) < 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The certificate of {{ $labels.service }} has less than 30 days left.
