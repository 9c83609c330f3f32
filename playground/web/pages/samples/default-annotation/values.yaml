replicas: 2

ingress:
  host: shop.example.com
  className: nginx
  annotations:
    nginx.ingress.kubernetes.io/enable-cors: "true"
