"""The examples that the page opens on. Each has a folder in samples/, with its input beside its chart."""

from dataclasses import dataclass
from pathlib import Path

from playground.request import CheckRequest, DeployerName, File

SAMPLES = Path(__file__).with_name("samples")


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    summary: str
    deployer: DeployerName | None = None
    kube_version: str | None = None

    @property
    def request(self) -> CheckRequest:
        folder = SAMPLES / self.name
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        files = {path: File(path.relative_to(folder).as_posix(), path.read_text()) for path in paths}
        return CheckRequest(
            inputs=tuple(file for path, file in files.items() if path.parent == folder),
            chart_files=tuple(file for path, file in files.items() if path.parent != folder),
            deployer=self.deployer,
            kube_version=self.kube_version,
        )


EXAMPLES = (
    Example("default-annotation", "A default that conflicts", "Values, on Kubernetes 1.21", kube_version="1.21"),
    Example("repeated-key", "A key that Helm lets repeat", "A Flux HelmRelease"),
    Example("comma-in-set", "A comma in a set value", "A Terraform helm_release"),
    Example("true-label", "A “true” that turns boolean", "A Terraform wrapper module"),
    Example("indent-for-nindent", "indent where nindent was meant", "A bug in the chart, and its patch"),
)
