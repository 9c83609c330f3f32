service:
  # The port that metrics are served on.
  port: 443
  # Further labels for the Service.
  labels: {}
