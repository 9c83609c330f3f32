"""API servers by version, and their verdicts."""

from playground.cluster.admission.replica import release_replica
from playground.cluster.client import Cluster, Clusters
from playground.cluster.contents import Contents
from playground.cluster.crds.definitions import crd_api_versions
from playground.cluster.schema import FieldSchema
from playground.cluster.server.supervisor import Supervisor
from playground.cluster.violation import Violation
from playground.deployers.submission import Submission

__all__ = [
    "Cluster",
    "Clusters",
    "Contents",
    "FieldSchema",
    "Submission",
    "Supervisor",
    "Violation",
    "crd_api_versions",
    "release_replica",
]
