apiVersion: v1
kind: Service
metadata:
  name: mongodb
spec:
  selector: { app.kubernetes.io/name: mongodb }
  ports: [{ port: 27017 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mongodb
spec:
  serviceName: mongodb
  selector:
    matchLabels: { app.kubernetes.io/name: mongodb }
  template:
    metadata:
      labels: { app.kubernetes.io/name: mongodb }
    spec:
      containers:
        - name: mongodb
          image: docker.io/library/mongo:8
          args: [--replSet, rs0, --bind_ip_all, --wiredTigerCacheSizeGB, '0.5']
          # The first probe makes the server a replica set of one.
          startupProbe:
            exec:
              command:
                - mongosh
                - --quiet
                - --eval
                - |
                  try { rs.status() } catch { rs.initiate({ _id: 'rs0', members: [{ _id: 0, host: '127.0.0.1:27017' }] }) }
                  quit(db.hello().isWritablePrimary ? 0 : 1)
            periodSeconds: 3
            timeoutSeconds: 20
            failureThreshold: 60
          readinessProbe:
            tcpSocket: { port: 27017 }
          resources:
            requests: { cpu: 100m, memory: 512Mi }
            limits: { memory: 1536Mi }
          volumeMounts: [{ name: data, mountPath: /data/db }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 5Gi } } }
