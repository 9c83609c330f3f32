module "metrics" {
  source  = "terraform-module/release/helm"
  version = "2.7.0"

  namespace = "kube-system"
  app = {
    name = "metrics"
  }

  set = [
    {
      name  = "service.labels.scraped"
      value = "true"
    },
  ]
}
