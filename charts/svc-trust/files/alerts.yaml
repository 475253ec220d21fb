# docs/alerts.md is generated from these. The chart narrows the job's selector to its own release, and puts in the
# threshold. `monitoring.alerts.rules` changes an alert's threshold, for and severity.

- alert: SvcTrustNoMetrics
  expr: absent(up{job="svc-trust"}) or count(up{job="svc-trust"}) < THRESHOLD
  threshold: 1
  for: 5m
  severity: critical
  summary: 'Prometheus finds too few pods of the release. With none, no other alert can fire.'
  firesWhen: fewer pods than the threshold are scraped
  advice: >-
    Prometheus finds no pod of the release. Give the ServiceMonitor the labels that your Prometheus selects.

- alert: SvcTrustServiceDown
  expr: sum by (namespace, service) (up{job="svc-trust"}) < THRESHOLD
  threshold: 1
  for: 2m
  severity: critical
  summary: '{{ $value }} replicas of {{ $labels.service }} answer.'
  firesWhen: fewer replicas than the threshold answer
  advice: >-
    No replica of a service answers a scrape. Read the pod's log; exit code 78 is a faulty setting. Check
    `networkPolicy.monitoring`.

- alert: SvcTrustDependencyDown
  expr: count by (namespace, service, dependency) (svc_dependency_up{job="svc-trust"} == 0) > THRESHOLD
  threshold: 0
  for: 2m
  severity: critical
  summary: 'A replica of {{ $labels.service }} cannot use {{ $labels.dependency }}.'
  firesWhen: more replicas than the threshold cannot use it
  advice: >-
    A store or the hardware security module (HSM) cannot be reached, or Redis takes no writes. With
    `published-keys`, the DID could not be read since the start, or the signing key is not in it. The log
    has the cause. Fix it, and the services reconnect; a refused PIN needs a restart. For a key, run the
    [doctor](cli.md#doctor).

- alert: SvcTrustServerErrors
  expr: |
    sum by (namespace, service) (rate(svc_http_request_duration_seconds_count{job="svc-trust", status=~"5.."}[5m]))
      / sum by (namespace, service) (rate(svc_http_request_duration_seconds_count{job="svc-trust"}[5m])) > THRESHOLD
  threshold: 0.01
  for: 5m
  severity: critical
  summary: '{{ $labels.service }} answers {{ $value | humanizePercentage }} of its requests with 5xx.'
  firesWhen: the share of 5xx answers is over the threshold
  advice: >-
    Over 1 % of answers are 5xx. A 503 names its cause in the log: a store, the HSM or the registry. A 500
    is an internal error.

- alert: SvcTrustOverloaded
  expr: sum by (namespace, service) (rate(svc_http_requests_shed_total{job="svc-trust"}[5m])) > THRESHOLD
  threshold: 0
  for: 10m
  severity: critical
  summary: '{{ $labels.service }} sheds {{ $value | humanize }} requests a second.'
  firesWhen: more requests a second than the threshold are turned away
  advice: >-
    A service has more requests than it can serve, and answers some with 503. Add replicas, or look for a
    flood. If its CPU is idle, look at MongoDB.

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
  firesWhen: the 99th percentile, in seconds, is over the threshold
  advice: >-
    One request in a hundred takes over a second. Look at the replicas' CPU and at MongoDB's write latency.

- alert: SvcTrustIssuersUnreadable
  expr: |
    sum by (namespace) (rate(svc_verifications_completed_total{job="svc-trust", result=~"unresolvable_status_list|public_key_of_issuer_unresolvable"}[5m]))
      / sum by (namespace) (rate(svc_verifications_completed_total{job="svc-trust"}[5m])) > THRESHOLD
  threshold: 0.05
  for: 5m
  severity: critical
  summary: '{{ $value | humanizePercentage }} of verifications fail because a DID or status list cannot be read.'
  firesWhen: the share of such verifications is over the threshold
  advice: >-
    Over 5 % of verifications fail because a DID or status list cannot be read. A failed verification's
    `error_description` has the URL and the cause. Check `registries.acceptedHosts`, DNS and the CA.

- alert: SvcTrustStatusChangeUnpublished
  expr: max by (namespace, service) (svc_status_changes_oldest_age_seconds{job="svc-trust"}) > THRESHOLD
  threshold: 60
  for: 1m
  severity: critical
  summary: 'A revocation or suspension of {{ $labels.service }} has not reached the registry.'
  firesWhen: a change has waited for more seconds than the threshold
  advice: >-
    A revocation is stored, but verifiers still accept the credential. Fix the registry or the issuer's
    credentials for it. Publishing goes on by itself.

- alert: SvcTrustStatusListsNearlyFull
  expr: max by (namespace) (svc_status_list_entries_left{job="svc-trust", service="issuer"}) < THRESHOLD
  threshold: 1000
  for: 15m
  severity: warning
  summary: "The issuer's emptiest status list has {{ $value }} entries left."
  firesWhen: every list has fewer entries left than the threshold
  advice: >-
    No status list has 1,000 entries left. Create one, and name it in new offers.

- alert: SvcTrustEventsUnpublished
  expr: max by (namespace, service) (svc_outbox_oldest_age_seconds{job="svc-trust"}) > THRESHOLD
  threshold: 120
  for: 2m
  severity: warning
  summary: 'Events of {{ $labels.service }} are not reaching RabbitMQ.'
  firesWhen: an event has waited for more seconds than the threshold
  advice: >-
    Events wait in MongoDB. Fix RabbitMQ; look for a memory or disk alarm. Nothing is lost.

- alert: SvcTrustEventsUnreceipted
  expr: max by (namespace, service) (svc_events_unreceipted_oldest_age_seconds{job="svc-trust"}) > THRESHOLD
  threshold: 600
  for: 5m
  severity: warning
  summary: 'Events of {{ $labels.service }} reach RabbitMQ, but no dispatcher has stored them.'
  firesWhen: an event has waited for more seconds than the threshold
  advice: >-
    RabbitMQ took events, but no dispatcher has stored them for ten minutes. Check that a dispatcher runs.
    Look for a policy that drops messages. Nothing is lost.

- alert: SvcTrustEventsQueued
  expr: max by (namespace) (svc_events_queued{job="svc-trust"}) > THRESHOLD
  threshold: 1000
  for: 10m
  severity: warning
  summary: 'The dispatcher is not keeping up with its queue.'
  firesWhen: more events than the threshold wait
  advice: >-
    Over 1,000 events wait in RabbitMQ. Check the dispatcher and its MongoDB, or add replicas.

- alert: SvcTrustDeadLetters
  expr: max by (namespace) (svc_events_dead_letters{job="svc-trust"}) > THRESHOLD
  threshold: 0
  for: 5m
  severity: warning
  summary: 'The dead-letter queue holds messages that the dispatcher could not read.'
  firesWhen: that queue holds more messages than the threshold
  advice: >-
    The dispatcher could not read a message. Inspect the queue `svc-trust.webhooks.dead`, find who sent it,
    and purge it.

- alert: SvcTrustWebhooksDelayed
  expr: max by (namespace) (svc_webhook_oldest_pending_age_seconds{job="svc-trust"}) > THRESHOLD
  threshold: 900
  for: 5m
  severity: warning
  summary: 'A webhook endpoint has been failing for {{ $value | humanizeDuration }}.'
  firesWhen: a delivery has failed for more seconds than the threshold
  advice: >-
    A delivery has been failing for 15 minutes. [List the deliveries](webhooks.md) to see the endpoint and
    its answer. Retries last three days.

- alert: SvcTrustTrustedListStale
  expr: sum by (namespace, list) (svc_trusted_list_stale{job="svc-trust"}) > THRESHOLD
  threshold: 0
  for: 5m
  severity: critical
  summary: 'The trusted list {{ $labels.list }} is stale, so credentials that depend on it are refused.'
  firesWhen: more replicas than the threshold find it stale
  advice: >-
    A trusted list was never read, or is past its next update. Issuers or attesters that only it names are
    refused. Run the service's doctor, which names the cause. Often the list has a new signer, whose
    certificate you must [pin](certificates.md#trusted-lists).

- alert: SvcTrustTrustedListUnreadable
  expr: sum by (namespace, list) (svc_trusted_list_refresh_failing{job="svc-trust"}) > THRESHOLD
  threshold: 0
  for: 1h
  severity: warning
  summary: 'The trusted list {{ $labels.list }} cannot be refreshed, and will go stale at its next update.'
  firesWhen: more replicas than the threshold fail to refresh it
  advice: >-
    A trusted list has failed to refresh for an hour. The last good copy is still in use. Run the service's
    doctor, and fix the cause before that copy runs out.

- alert: SvcTrustCertificateExpiring
  expr: min by (namespace, service) (svc_certificate_days_left{job="svc-trust"}) < THRESHOLD
  threshold: 30
  for: 5m
  severity: warning
  summary: 'The certificate of {{ $labels.service }} has {{ $value | humanize }} days left.'
  firesWhen: fewer days than the threshold are left
  advice: >-
    The verifier's or the issuer's own certificate has less than 30 days left. Renew the
    [verifier's](certificates.md#renewing), or change the [issuer's](certificates.md#changing-the-signer).
