"""All that differs between Helm, Terraform, Flux and Argo CD once their input is read: one file each."""

from playground.deployers.argocd import ArgoCD
from playground.deployers.flux import Flux
from playground.deployers.helm import Helm, Product
from playground.deployers.terraform import Terraform
from playground.request import DeployerName

BY_FAMILY: dict[str, Helm] = {each.family: each for each in (Helm(), Terraform(), Flux(), ArgoCD())}
BY_NAME: dict[DeployerName, Helm] = {name: each for each in BY_FAMILY.values() for name in each.products}
PRODUCTS: dict[DeployerName, Product] = {name: each.products[name] for name, each in BY_NAME.items()}
