"""One run of unmodified kustomize."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playground.common import limits, yamltree
from playground.common.caches import Cache, fingerprint
from playground.common.values import MISSING, value_at, with_value
from playground.tools import sandbox
from playground.tools.programs import KUSTOMIZE

FILE_NAME = "kustomization.yaml"
TOP = "given"  # the folder that holds the files, which no message should show
ORIGIN = "config.kubernetes.io/origin"
MARKER = "chart-playground.invalid/"
SEPARATOR = re.compile(r"^---\n", re.MULTILINE)

_builds: Cache[tuple[str, str]] = Cache(32 * limits.MIB, weigh=lambda printed: sum(map(len, printed)))


@dataclass(frozen=True)
class Overlay:
    """A build that takes Helm's output for one of its resources."""

    files: tuple[tuple[str, str], ...]
    folder: str  # the one that is built
    manifests: str  # the folder that is to hold Helm's output
    is_post_renderer: bool = False  # Flux's, and not a kustomization's `helmCharts`
    takes_hooks: bool = True
    kinds: frozenset[str] | None = None  # the only ones that it can change


def build(files: dict[str, str], folder: str) -> tuple[str, str]:
    """The output and the error. As in Flux, a kustomization may name files outside its own folder."""
    return _builds.get(fingerprint(files, folder), lambda: _run(files, folder))


def kustomization(**fields: Any) -> str:
    return json.dumps(fields, ensure_ascii=False)


def objects_in(output: str) -> Iterator[str]:
    return filter(None, SEPARATOR.split(output))


def origin_of(built: Any) -> str:
    """The file that an object came from, relative to the folder that was built with `originAnnotations`."""
    note = value_at(built, ("metadata", "annotations", ORIGIN))
    with suppress(yamltree.YamlError):
        if isinstance(note, str) and (path := yamltree.parse(note).find(("path",))):
            return path.text
    return ""


def without_notes(built: Any) -> Any:
    """The object without its origin, and without the markers that tell what went into it."""
    notes = value_at(built, ("metadata", "annotations"))
    if not isinstance(notes, dict):
        return built
    own = {name: text for name, text in notes.items() if name != ORIGIN and not name.startswith(MARKER)}
    return with_value(built, ("metadata", "annotations"), own or MISSING)


def markers_in(output: str) -> list[str]:
    """The number of each."""
    return re.findall(rf"(?m)^    {re.escape(MARKER)}([0-9]{{1,9}}): ", output)


def _run(files: dict[str, str], folder: str) -> tuple[str, str]:
    arguments = ["build", "--load-restrictor=LoadRestrictionsNone", f"./{TOP}/{folder}"]
    done = sandbox.run(
        KUSTOMIZE, arguments, {f"{TOP}/{name}": text.encode(errors="surrogatepass") for name, text in files.items()}
    )
    if done.status == 0:
        return done.stdout, ""
    error = done.stderr.partition("Error: ")[2] or done.stderr.partition("\n\ngoroutine")[0]
    return "", error.replace(f"{sandbox.WORK}/{TOP}/", "").strip()[-2000:] or "kustomize failed."
