"""Flux's helm-controller, which passes Helm's output through kustomize before Helm installs it."""

import re
from typing import TYPE_CHECKING, Any, ClassVar

from playground.charts import semver
from playground.charts.chart import Chart
from playground.common import yamltree
from playground.deployers.helm import Helm, Product
from playground.manifests.document import Document
from playground.manifests.kube_object import KubeObject
from playground.request import DeployerName

if TYPE_CHECKING:
    from playground.deployers.submission import Submission

EMBEDDED_HELM = {"2.0": "3.12", "2.2": "3.13", "2.3": "3.14", "2.4": "3.16", "2.5": "3.17", "2.7": "3.19", "2.8": "4.2"}
POST_RENDER_ERROR = "error while running post render on files: "
DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Flux(Helm):
    family = "flux"
    products: ClassVar[dict[DeployerName, Product]] = {"flux": Product("Flux", "Flux", "2.8", EMBEDDED_HELM)}

    def takes_ownership(self, submission: "Submission") -> bool:
        return submission.takes_ownership is not False

    def post_renders(self, document: Document, submission: "Submission") -> bool:
        """Helm 3 keeps hooks from the post-renderer."""
        return document not in submission.crds and (submission.helm_major >= 4 or not document.hooks)

    def as_sent(self, obj: KubeObject, submission: "Submission") -> Any:
        is_retyped = isinstance(obj.data, dict) and self.post_renders(obj.document, submission)
        node = obj.document.root.find(obj.at) if is_retyped else None
        return obj.data | _retyped_by_kustomize(node) if node else obj.data

    def repeated_object(
        self, obj: KubeObject, earlier: KubeObject, plural: str, submission: "Submission"
    ) -> tuple[str, bool]:
        if (obj.api_version, obj.namespace or "default") != (earlier.api_version, earlier.namespace or "default"):
            return super().repeated_object(obj, earlier, plural, submission)
        group, _, version = obj.api_version.rpartition("/")
        name = f"{obj.kind}.{version}.{group or '[noGrp]'}/{obj.name}.{obj.namespace or '[noNs]'}"
        return f"{POST_RENDER_ERROR}may not add resource with an already registered id: {name}", True


def tag_refusal(chart: Chart) -> str:
    """Of a chart from an OCIRepository. Its reference has a tag only where that is not its version to the letter."""
    tag = chart.reference.rpartition("/")[2].partition(":")[2] if "@" not in chart.reference else ""
    version = semver.parse(tag.replace("_", "+")) if chart.reference.startswith("oci://") else None
    if not version or version == semver.parse(chart.version):
        return ""
    return f"artifact revision {tag} does not match chart version {chart.version}"


def _retyped_by_kustomize(node: yamltree.Node) -> Any:
    """Its parser knows only `true` and `false` as booleans, and writes a date out as a time."""
    if node.kind == "map":
        return {
            _kustomize_key(key, name): _retyped_by_kustomize(child) for name, (key, child) in node.members().items()
        }
    if node.kind == "list":
        return [_retyped_by_kustomize(item) for item in node.items]
    if isinstance(node.value, bool) and node.text.lower() not in ("true", "false"):
        return node.text
    return f"{node.text}T00:00:00Z" if not node.style and DATE.fullmatch(node.text) else node.value


def _kustomize_key(key: yamltree.Node, name: str) -> str:
    return key.text if isinstance(key.value, bool) else name
