"""One state file in one environment: its parts and bases, laid over each other as helmfile does."""

import posixpath
import re
from dataclasses import dataclass, field, replace

from playground.common import limits
from playground.inputs import listings
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.helmfile import documents
from playground.inputs.helmfile.templates import Context, Unreadable
from playground.inputs.named_files import joined
from playground.inputs.templating.go import Batch, together
from playground.inputs.templating.variables import Origin, Variables
from playground.inputs.values import yaml_repairs

DEEPEST = 20
SEPARATOR = re.compile(r"(?m)^---\n")
SETTINGS = re.compile(r"(?m)^(?:environments|bases|values):.*\n(?:(?:\{\{.*\n|\n|#.*\n)*[ -].*\n|\{\{-? *end.*\n)*")


@dataclass
class State:
    draft: Draft
    batch: Batch
    environment: str
    folder: str  # from the first helmfile's
    overrides: Variables  # from the helmfile that names this one
    environments: dict[str, None]  # all that were seen so far, in any state
    defaults: Variables = field(default_factory=Variables)
    values: Variables = field(default_factory=Variables)
    has_secrets: bool = False
    is_before_1: bool = False
    loaded: int = 0  # files, bases included
    own_environments: set[str] = field(default_factory=set)
    fields: dict[str, Origin] = field(default_factory=dict)
    lists: dict[str, list[Origin]] = field(default_factory=dict)
    templates: dict[str, Origin] = field(default_factory=dict)
    helm_defaults: dict[str, Origin] = field(default_factory=dict)

    @property
    def context(self) -> Context:
        variables = self.defaults.overlaid(self.values).overlaid(self.overrides)
        return Context(
            self.draft, self.batch, self.environment, self.folder, variables, self.has_secrets, self.is_before_1
        )

    @property
    def applies(self) -> bool:
        """helmfile passes over a state that has environments, but not this one."""
        return self.environment in (*self.own_environments, "default") or not self.own_environments

    def items(self, name: str) -> list[Origin]:
        return self.lists.get(name, [])

    def load(self, file: Excerpt, name: str, depth: int) -> None:
        """A part's lists follow those of its bases, but replace those of an earlier part."""
        self.loaded += 1
        limits.HELMFILE_STATES.enforce(self.loaded)
        if depth > DEEPEST:
            raise Unreadable("These helmfiles name each other in a circle.", file.place(0, 1))
        is_template = name.endswith(".gotmpl") or _is_old_template(file.text)
        if is_template and re.search(r"\.ya?ml$", name):
            self.is_before_1 = True
            self.draft.assume(f"{posixpath.basename(name)} is taken to be a template, as it is before helmfile 1.")
        lists: dict[str, list[Origin]] = {}
        for sections in _parts(file, is_template):
            self.lists = {}
            for section in sections:
                self._add(documents.read_own(self.context, section, is_template), depth)
            lists |= self.lists
        self.lists = lists

    def files(self, entry: Origin, is_optional: bool = False) -> list[tuple[str, Excerpt | None]]:
        """Those that a path or a pattern names. None stands for one that is needed, and was not given."""
        if re.search("::|://", entry.text):
            raise Unreadable(f"`{entry.text}` is remote, and was not fetched.", entry.place)
        path = joined(self.folder, entry.text)
        is_pattern = re.search(r"[*?\[]", path)
        found = listings.matching(self.draft, path, "files", entry.place) if is_pattern else [path]
        paths = [each for each in found if not is_pattern or listings.fits(each, path)]
        files = [(each, listings.exact(self.draft, each, entry.place, is_optional)) for each in paths]
        return [(each, file) for each, file in files if file or not is_optional]

    def variables_of(self, entries: list[Origin], is_optional: bool = False) -> list[Variables]:
        """Of each file or map in a list of state values."""
        named = [(each, self.files(each, is_optional) if isinstance(each.value, str) else None) for each in entries]

        def read(entry: Origin, path: str, file: Excerpt | None) -> Origin:
            if not file or path.endswith(".hcl"):
                reason = "is HCL, which is not supported" if file else "was not given"
                raise Unreadable(f"The environment needs `{path}`, which {reason}.", entry.place)
            context = replace(self.context, folder=posixpath.dirname(path))
            return documents.read_own(context, file, path.endswith(".gotmpl") or _is_old_template(file.text))

        def origins(entry: Origin, files: list[tuple[str, Excerpt | None]] | None) -> list[Origin]:
            return [entry] if files is None else together(lambda pair: read(entry, *pair), files)

        return [Variables.written_at(each) for found in together(lambda pair: origins(*pair), named) for each in found]

    def _add(self, part: Origin, depth: int) -> None:
        environments = part.below("environments").members
        self.environments.update(dict.fromkeys(environments))
        self.own_environments.update(environments)
        for entry, files in [(each, self.files(each)) for each in part.below("bases").items]:
            for path, file in files:
                if not file:
                    raise Unreadable(f"The helmfile builds on `{path}`, which was not given.", entry.place)
                earlier = self.lists
                self.load(file, path, depth + 1)
                self.lists = _joined(earlier, self.lists)
        self.lists = _joined(self.lists, {name: each.items for name, each in part.members.items() if each.items})
        self.fields |= {name: each for name, each in part.members.items() if each.value}
        self.templates |= part.below("templates").members
        self.helm_defaults |= part.below("helmDefaults").members
        for variables in self.variables_of(part.below("values").items):
            self.defaults = self.defaults.overlaid(variables)
        if environment := environments.get(self.environment):
            self._add_environment(environment)

    def _add_environment(self, environment: Origin) -> None:
        handlers = [environment.below("missingFileHandler"), self.fields.get("missingFileHandler")]
        is_optional = next((each.text for each in handlers if each and each.text), "Error") != "Error"
        layers = self.variables_of(environment.below("values").items, is_optional)
        for variables in layers[::-1] if environment.below("mergeStrategy").text == "fallback" else layers:
            self.values = self.values.overlaid(variables)
        if secrets := environment.below("secrets").items:
            self.has_secrets = True
            message = "The environment's secrets are encrypted. What a template reads of them gets a stand-in."
            self.draft.leave_out("judged", message, secrets[0].place)


def _joined(first: dict[str, list[Origin]], second: dict[str, list[Origin]]) -> dict[str, list[Origin]]:
    return {name: [*first.get(name, ()), *second.get(name, ())] for name in first | second}


def _is_old_template(text: str) -> bool:
    """helmfile 1 runs only `.gotmpl` files. In any other, templates are strings, and are for a release to run."""
    code = re.sub(r"(?m)^\s*#.*", "", text)
    if "{{" not in code:
        return False
    is_escaped, is_for_release = re.search(r'\{\{-? *[`"]', code), ".Release." in code
    reads_state = re.search(r"\{\{[^{}]*(?:\.(?:Values|StateValues|Environment)|\b(?:env|requiredEnv))\b", code)
    return bool(
        is_escaped or (reads_state and not is_for_release) or any(map(yaml_repairs.failure, SEPARATOR.split(text)))
    )


def _parts(file: Excerpt, is_template: bool) -> list[list[Excerpt]]:
    """helmfile 0 runs a part twice, so that it can read the values that it sets. Reading those first does the same."""
    edges = [0, *(offset for match in SEPARATOR.finditer(file.text) for offset in match.span()), len(file.text)]
    parts = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        text = file.text[start:end]
        is_mixed = is_template and re.search(r"(?m)^(?:releases|helmfiles):", text) and "Values" in text
        blocks = [match.span() for match in SETTINGS.finditer(file.text, start, end)] if is_mixed else []
        parts.append([*(file.cut(*span) for span in blocks), file.cut(start, end, [(*span, "") for span in blocks])])
    return parts
