"""A server's OpenAPI document, for readers of its text."""

from playground.cluster.client import Cluster


def openapi_text(cluster: Cluster) -> str:
    """Every built-in kind and field, with the descriptions that list their allowed values."""
    with cluster._api.in_use():
        return cluster._api.get("/openapi/v2").content.decode()
