"""What Flux deploys from a folder that has no kustomization: every YAML file, and each folder that has one."""

import posixpath
from dataclasses import dataclass, field

from playground.inputs.kustomize import source_ignore
from playground.inputs.kustomize.fields import joined
from playground.inputs.kustomize.files import Files, folder_of
from playground.inputs.kustomize.source_ignore import Pattern


@dataclass
class Scan:
    resources: list[str] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)  # YAML that is no manifest, which Flux refuses
    ignored: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)  # the .sourceignore files that bear on it


def scan(files: Files, folder: str, path: str, ignore: str) -> Scan:
    """`path` names the folder from the repository's root, and `ignore` is that of its source."""
    found, top = Scan(), joined("/", path)

    def in_repository(name: str) -> str:
        room = "/_" * (name.count("..") + folder.count(".."))
        return joined(top, posixpath.relpath(joined(room or "/", name), joined(room or "/", folder)))

    def patterns_of(folder: str) -> list[Pattern]:
        if (name := joined(folder, source_ignore.FILE_NAME)) not in files:
            return []
        found.rules.append(name)
        return list(source_ignore.patterns_in(files.file(name).text, in_repository(folder)))

    def visit(folder: str, inherited: list[Pattern], is_in_chart: bool) -> None:
        own = inherited + patterns_of(folder)
        patterns = own + strongest or source_ignore.default_patterns()
        is_chart = is_in_chart or joined(folder, "Chart.yaml") in files
        for child in files.children(folder):
            kustomization = files.kustomizations.get(child)
            if files.is_folder(child) and not kustomization:
                visit(child, own, is_chart)
            elif not kustomization and not child.endswith((".yaml", ".yml")):
                continue
            elif source_ignore.is_ignored(in_repository(kustomization or child), patterns):
                found.ignored.append(kustomization or child)
            elif kustomization or (not is_chart and files.holds_objects(child)):
                found.resources.append(child)
            elif files.manifests(child):
                found.foreign.append(child)

    above = [folder]
    for _ in filter(None, top.split("/")):
        above.append(joined(above[-1], "..") if folder_of(above[-1]) == above[-1] else folder_of(above[-1]))
    strongest = list(source_ignore.patterns_in(ignore, "/"))
    visit(folder, [pattern for each in reversed(above[1:]) for pattern in patterns_of(each)], False)
    return found
