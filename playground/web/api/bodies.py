"""What the API accepts."""

from dataclasses import dataclass, replace
from typing import Annotated

import msgspec
from pydantic import ConfigDict, Field, with_config

from playground.common import limits
from playground.request import CheckRequest

Editor = Annotated[str, Field(max_length=64, description="A request replaces the last of its kind with this name.")]


@with_config(ConfigDict(extra="forbid"))  # a misspelt option would otherwise give a verdict on something else
@dataclass(frozen=True)
class CheckBody(CheckRequest):
    pass


def enforce_limits(request: CheckRequest) -> None:
    pastes = (*request.inputs, *(request.compare_values or ()), *(request.upgrade_from_values or ()))
    limits.INPUT_FILES.enforce(len(pastes))
    limits.CHART_FILES.enforce(len(request.chart_files))
    limits.PASTE_BYTES.enforce(_text_bytes(msgspec.to_builtins(replace(request, cluster=(), remote_bases=()))))
    limits.INPUT_FILES.enforce(sum(1 + len(base.files) for base in request.remote_bases))
    limits.REMOTE_BASE_BYTES.enforce(_text_bytes(msgspec.to_builtins(request.remote_bases)))
    limits.INPUT_FILES.enforce(len(request.cluster))
    limits.CLUSTER_BYTES.enforce(_text_bytes(msgspec.to_builtins(request.cluster)))


def _text_bytes(data: object) -> int:
    if isinstance(data, dict):
        return sum(map(_text_bytes, data.values()))
    if isinstance(data, list | tuple):
        return sum(map(_text_bytes, data))
    return len(data.encode()) if isinstance(data, str) else 0
