apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: forge
  namespace: tools
spec:
  interval: 10m
  values:
    ingress:
      host: git.example.com
      annotations:
        # Large pushes must not be refused.
        nginx.ingress.kubernetes.io/proxy-body-size: "0"
