ingress:
  # The host name that the Ingress answers to.
  host: forge.local
  # The largest request body that the proxy accepts.
  proxyBodySize: 512m
  # Further annotations for the Ingress.
  annotations: {}
