"""How a release's objects reach the API server."""

from dataclasses import dataclass

from playground import deployers
from playground.deployers.helm import Helm
from playground.manifests.document import Document


@dataclass(frozen=True)
class Submission:
    deployer: str  # helm, terraform, flux or argocd
    helm_major: int
    server_side: bool
    release: str
    namespace: str
    run_hooks: bool = True
    crds: tuple[Document, ...] = ()  # from the crds/ folders, installed first
    validates: bool = True  # the client checks objects against the OpenAPI schema
    replaces: bool = False  # Argo CD creates objects instead of applying them
    takes_ownership: bool | None = None  # of objects that exist; None leaves it to the deployer's default
    kube_minor: int = 0  # of the user's cluster, which may be newer than the server that judges

    @property
    def client(self) -> Helm:
        """The deployer's behaviour."""
        return deployers.BY_FAMILY[self.deployer]
