"""What the paths of a folder tell, before any file is read. All paths are relative to its root, with slashes."""

import posixpath
import re
from collections.abc import Collection, Iterable

SKIPPED_FOLDERS = frozenset({".git", ".terraform", ".terragrunt-cache", ".venv", "node_modules"})
MAY_DEPLOY = re.compile(
    r"(?i)\.(?:ya?ml|ya?ml\.gotmpl|tf|sh|bash|jsonnet|cue)$|(?:^|/)(?:Kustomization|\.sourceignore|Tiltfile|terragrunt\.hcl)$"
)
CHART_CONTENT = ("templates", "charts", "crds", "ci", "files", "tests")
LONGEST_PATH = 1024


def is_skipped(path: str) -> bool:
    return not SKIPPED_FOLDERS.isdisjoint(path.split("/"))


def is_plain(path: str) -> bool:
    """Whether it can name nothing outside the root."""
    return {"", ".", ".."}.isdisjoint(path.split("/"))


def is_usable(path: str) -> bool:
    return is_plain(path) and path.isprintable() and len(path) <= LONGEST_PATH and not is_skipped(path)


def is_under(path: str, folders: Iterable[str]) -> bool:
    """The root is the empty folder."""
    return any(not folder or path == folder or path.startswith(f"{folder}/") for folder in folders)


def inside(folder: str, path: str) -> str | None:
    """Where the path leads from the folder; None if that is outside the root."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else None if whole.startswith("/") or whole.split("/")[0] == ".." else whole


def chart_folders(paths: Iterable[str]) -> list[str]:
    """Without subcharts."""
    found = {posixpath.dirname(path) for path in paths if posixpath.basename(path) == "Chart.yaml"}
    return sorted(each for each in found if not _is_chart_content(posixpath.join(each, "Chart.yaml"), found))


def files_to_search(paths: Collection[str], folders: Collection[str]) -> list[str]:
    """Those that may deploy something. What deploys a folder may lie anywhere, but a chart is checked by itself."""
    charts = set(chart_folders(paths))
    searched = folders if charts.issuperset(folders) else [""]
    candidates = (path for path in paths if MAY_DEPLOY.search(path) and is_under(path, searched))
    return sorted(path for path in candidates if not _is_chart_content(path, charts))


def _is_chart_content(path: str, charts: Collection[str]) -> bool:
    steps = path.split("/")
    return any(step in CHART_CONTENT and "/".join(steps[:at]) in charts for at, step in enumerate(steps[:-1]))
