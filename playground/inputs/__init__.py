"""One reader per syntax, to a release. Each also writes edits."""

from playground.inputs.editing.spelling import yaml_file
from playground.inputs.kustomize.remote_bases import with_remote_bases
from playground.inputs.reader import read_release, read_with_chart, resources_in
from playground.inputs.release import Release

__all__ = ["plain_values", "read_release", "read_with_chart", "resources_in", "with_remote_bases"]


def plain_values(release: Release) -> str:
    """One values file with all that the release sets."""
    return yaml_file(release.values)
