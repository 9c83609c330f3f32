# How many gateway pods to run.
replicas: 1
# The gateway's container image.
image: registry.example.com/gateway:1.0.0

ingress:
  # Whether to create an Ingress.
  enabled: true
  # The host name that the Ingress answers to.
  host: gateway.local
  # The IngressClass of the controller that serves it.
  className: ""
  # Annotations for the Ingress.
  annotations:
    kubernetes.io/ingress.class: nginx
