"""An archive that reproduces a link with plain Helm."""

import io
import re
import tarfile
from collections.abc import Iterator

from playground.charts.archive import pack, unpack
from playground.report import CHART_PREFIX
from playground.sharing.charts import archive_of
from playground.sharing.frozen import INSTALLED, MAIN, Frozen, FrozenChart, Json
from playground.sharing.script import CHART, INSTALLED_FOLDER, SCRIPT

FOLDERS = {
    "inputs": "inputs/",
    "upgrade_from_values": f"{INSTALLED_FOLDER}inputs/",
    "compare_values": "compared/",
    "cluster": "cluster/",
}


def archive(frozen: Frozen, readme: str) -> bytes:
    texts = {**frozen.download, "README.md": readme, **dict(_inputs(frozen.request))}
    files, request = {name: text.encode() for name, text in texts.items()}, frozen.request
    if chart := frozen.charts.get(MAIN):
        files[CHART] = _with_edits(chart, request["chart_files"])
    if installed := frozen.charts.get(INSTALLED):
        # Only a chart that is nothing but edited files has them on the installed side too.
        is_scratch = installed.is_scratch and not request["upgrade_from"]
        files[INSTALLED_FOLDER + CHART] = _with_edits(installed, request["chart_files"] if is_scratch else [])
    return _tar(files)


def _inputs(request: Json) -> Iterator[tuple[str, str]]:
    for field, folder in FOLDERS.items():
        for number, file in enumerate(request.get(field) or (), 1):
            name = re.sub(r"[^\w.-]", "_", file["name"].rpartition("/")[2], flags=re.ASCII)[-80:]
            yield f"{folder}{number}-{name}", file["text"]


def _with_edits(chart: FrozenChart, files: list[Json]) -> bytes:
    edited = {each["name"].removeprefix(CHART_PREFIX): each["text"].encode() for each in files}
    return pack(unpack(archive_of(chart)) | edited) if edited else archive_of(chart)


def _tar(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"repro/{name}")
            member.size, member.mode = len(content), 0o755 if name == SCRIPT else 0o644
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()
