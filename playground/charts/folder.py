"""A chart's folder, read as Helm reads it."""

from collections.abc import Iterator
from pathlib import Path

from playground.charts import helmignore
from playground.charts.archive import Budget, Files, unpack_subcharts
from playground.errors import BadRequest


def read_folder(path: Path | str) -> Files:
    """With .helmignore applied, links followed and packed subcharts unpacked."""
    root, budget, files = Path(path), Budget(), {}
    try:
        if not (root / "Chart.yaml").is_file():
            raise BadRequest(f"{root} is not a chart's folder: it has no Chart.yaml.")
        ignore_file = root / helmignore.FILE_NAME
        rules = helmignore.parse(ignore_file.read_bytes() if ignore_file.is_file() else b"")
        for name, file in _walk(root, "", rules):
            budget.spend(file.stat().st_size, files=1)
            files[name] = file.read_bytes()
    except OSError as error:
        raise BadRequest(f"Could not read {error.filename}: {error.strerror}.") from error
    return unpack_subcharts(files, budget)


def _walk(folder: Path, prefix: str, rules: list[helmignore.Rule]) -> Iterator[tuple[str, Path]]:
    for entry in folder.iterdir():
        name, is_folder = prefix + entry.name, entry.is_dir()
        if any(rule.ignores(name, is_folder) for rule in rules):
            continue
        if is_folder:
            yield from _walk(entry, name + "/", rules)
        elif entry.is_file():
            yield name, entry
        else:
            raise BadRequest(f"Helm cannot load {name}: it is a broken link or not a regular file.")
