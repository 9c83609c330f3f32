"""Hands what was pasted to its reader."""

from functools import partial

from playground.common.caches import Cache
from playground.common.limits import MIB
from playground.inputs import cluster_paste, formats
from playground.inputs.ansible.reader import read_ansible
from playground.inputs.bug_report import facts
from playground.inputs.bug_report.reader import open_report
from playground.inputs.command.reader import read_command
from playground.inputs.conflicts import merge_conflicts
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt, normalised
from playground.inputs.gitops.argocd import read_argocd
from playground.inputs.gitops.flux import read_flux
from playground.inputs.helmfile.reader import read_helmfile
from playground.inputs.k3s import read_k3s
from playground.inputs.kustomize.reader import read_kustomize
from playground.inputs.recognise import Kind, has_kustomization, kind_of, unwrapped
from playground.inputs.release import Problem
from playground.inputs.terraform.reader import read_terraform
from playground.inputs.values.values_file import read_values_files
from playground.request import File

# Which files go together, by the first one that is more than values.
TOGETHER: dict[str, tuple[Kind, ...]] = {
    "terraform": ("terraform",),
    "flux": ("flux", "manifest"),
    "argocd": ("argocd",),
    "k3s": ("k3s", "manifest"),
    "helmfile": ("helmfile",),
    "ansible": ("ansible",),
}
READERS = {"k3s": read_k3s, "helmfile": read_helmfile, "ansible": read_ansible}
UNREAD = ("unsupported", "unrelated")
# One excerpt for one file, so that the readers can keep what they parse for the paste's other releases.
_recognised: Cache[tuple[Kind, Excerpt, File | None]] = Cache(
    16 * MIB, weigh=lambda each: 1000 + 10 * len(each[1].file.text)
)
_pastes: Cache[list[tuple[Kind, Excerpt, File | None]]] = Cache(
    16 * MIB, weigh=lambda files: sum(1000 + 10 * len(each[1].file.text) for each in files)
)


def read_paste(draft: Draft) -> None:
    parts = _parts(draft)
    if conflicts := [problem for _, part in parts for problem in merge_conflicts(part)]:
        draft.problems += conflicts
        return
    if _is_for_kustomize(draft, parts) and read_kustomize(draft):
        return
    kind, first = next((pair for pair in parts if pair[0] in (*TOGETHER, "command")), ("values", None))
    own = [part for each, part in parts if each in TOGETHER.get(kind, ()) or part is first]
    others = [part for each, part in parts if each not in ("values", "manifest", "objects") and part not in own]
    draft.used |= set(own)
    draft.not_values |= set(others)
    reported = draft.chart
    if kind == "terraform":
        read_terraform(draft, own)
    elif kind == "flux":
        read_flux(draft, own)
    elif kind == "argocd":
        read_argocd(draft, own)
    elif kind in READERS:
        READERS[kind](draft, own)
    elif first:
        draft.reported_error = draft.reported_error or facts.quoted_error(first.text, anchored=True)
        read_command(draft, first)
    else:
        read_values_files(draft)
    if kind not in ("flux", "k3s"):  # objects that a command names as its values are values
        named = {part.file.name for each, part in parts if each in ("manifest", "objects") and part in draft.used}
        draft.cluster = [file for file in draft.cluster if file.name not in named]
    foreign = [part for each, part in parts if each in UNREAD and part not in draft.used]
    for part in foreign:
        formats.note_unsupported(draft, part, is_all=not own and not draft.sources)
    if parts and not draft.is_report and all(each in ("manifest", "objects") for each, _ in parts):
        formats.note_only_objects(draft, parts[0][1])
    _note_unread(draft, [part for part in others if part not in draft.used and part not in foreign])
    if draft.is_report:
        facts.settle_chart(draft, reported)


def _is_for_kustomize(draft: Draft, parts: list[tuple[Kind, Excerpt]]) -> bool:
    leading = next((kind for kind, _ in parts if kind in (*TOGETHER, "command", "kustomize")), None)
    if draft.is_report or leading not in ("flux", "kustomize"):
        return False
    return any(kind == "kustomize" or (kind == "flux" and has_kustomization(part.text)) for kind, part in parts)


def _parts(draft: Draft) -> list[tuple[Kind, Excerpt]]:
    parts: list[tuple[Kind, Excerpt]] = []
    inputs = draft.request.inputs
    recognised = _pastes.get(inputs, lambda: [_recognised.get(file, partial(_recognise, file)) for file in inputs])
    for file, (kind, part, objects) in zip(inputs, recognised, strict=True):
        draft.cluster += [objects] if objects else []
        draft.not_values |= {part} if objects and kind in ("manifest", "objects") else set()
        if kind == "report" and not parts and not draft.is_report:
            parts += open_report(draft, part)
        else:
            parts.append(("values" if kind == "report" else kind, part))
            draft.files[file.name] = part
    return parts


def _recognise(file: File) -> tuple[Kind, Excerpt, File | None]:
    """The last is the cluster's objects among it. Flux and Argo CD still see them, and values do not."""
    part = unwrapped(normalised(file))
    kind = kind_of(part)
    if kind == "kustomize" or not (spans := cluster_paste.objects_among(part)):
        return kind, part, None
    objects, rest = cluster_paste.as_file(part, spans), cluster_paste.without(part, spans)
    if not rest:
        return kind if kind in ("manifest", "unsupported") else "objects", part, objects
    return ("values", rest, objects) if kind_of(rest) == "values" else (kind, part, objects)


def _note_unread(draft: Draft, files: list[Excerpt]) -> None:
    for file in files:
        message = f"{file.file.name} is not read: it holds no values, and the first file does not name it."
        draft.problems.append(Problem("ignored-input", message, (file.line_place(0),), "info"))
