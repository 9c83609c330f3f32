"""API servers by version, and their verdicts."""

from playground.cluster.client import Cluster, Clusters
from playground.cluster.definitions import crd_api_versions
from playground.cluster.objection import Objection, Submission
from playground.cluster.schema import FieldSchema
from playground.cluster.supervisor import Supervisor

__all__ = ["Cluster", "Clusters", "FieldSchema", "Objection", "Submission", "Supervisor", "crd_api_versions"]
