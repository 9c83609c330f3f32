resource "helm_release" "cache" {
  name      = "cache"
  namespace = "shop"

  set {
    name  = "commonAnnotations.owners"
    value = "payments,checkout"
  }
}
