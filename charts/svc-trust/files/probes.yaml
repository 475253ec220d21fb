# The probes of every service. `workload.probes` changes their members.
startup:
  httpGet: { path: /health/live, port: operations }
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 60
liveness:
  httpGet: { path: /health/live, port: operations }
  periodSeconds: 10
  timeoutSeconds: 5
readiness:
  httpGet: { path: /health/ready, port: operations }
  periodSeconds: 5
  timeoutSeconds: 5
  # Longer than a MongoDB election, during which a 503 with Retry-After is the better answer.
  failureThreshold: 6
