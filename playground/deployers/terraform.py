"""Terraform's Helm provider, which installs through Helm 3's library."""

from typing import ClassVar

from playground.deployers.helm import Helm, Product
from playground.request import DeployerName

TITLE = "Terraform's Helm provider"
HELM_IN_2 = {"2.0": "3.3", "2.6": "3.9", "2.9": "3.11", "2.10": "3.12", "2.12": "3.13", "2.14.1": "3.15"}
HELM_IN_3 = {"3.0": "3.17", "3.1": "3.18"}


class Terraform(Helm):
    family = "terraform"
    products: ClassVar[dict[DeployerName, Product]] = {
        "terraform2": Product(TITLE, "Terraform", "2.17", HELM_IN_2),
        "terraform3": Product(TITLE, "Terraform", "3.1.2", HELM_IN_3),
    }

    def applies_server_side(self, helm_major: int, asked: bool | None) -> bool:
        return False
