replicaCount: 1
image:
  repository: registry.example.com/app
  tag: stable
  pullPolicy: IfNotPresent
podLabels: {}
podAnnotations: {}
logLevel: info
extraEnv: []
securityContext:
  runAsNonRoot: true
livenessProbe:
  httpGet:
    path: /healthz
    port: 8080
service:
  enabled: false
  ports:
    - name: http
      port: 80
