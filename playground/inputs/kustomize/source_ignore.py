"""The files that Flux's source-controller leaves out of a repository's artifact."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

FILE_NAME = ".sourceignore"
# Those of its defaults that hide YAML. They count only while the repository has no pattern of its own.
DEFAULTS = """
    .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml
    codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml
"""


@dataclass(frozen=True)
class Pattern:
    folder: str
    steps: tuple[str, ...]
    is_negated: bool
    folders_only: bool

    def matches(self, path: str) -> bool:
        """The file, or a folder above it."""
        if not path.startswith(start := self.folder.rstrip("/") + "/"):
            return False
        own, reached = path.removeprefix(start).split("/"), {0}  # how many of its steps may be used up
        for step in self.steps:
            if step == "**":
                reached = set(range(min(reached, default=len(own)), len(own)))
            else:
                reached = {at + 1 for at in reached if at < len(own) and fnmatchcase(own[at], step)}
        return any(at < len(own) or not self.folders_only for at in reached)


def patterns_in(text: str, folder: str) -> Iterable[Pattern]:
    """Both it and the paths that are asked about are absolute."""
    for line in (each.rstrip() for each in text.splitlines() if each.strip() and not each.startswith("#")):
        glob = line.removeprefix("!").removesuffix("/")
        steps = glob.removeprefix("/").split("/") if "/" in glob else ["**", glob]
        yield Pattern(folder, tuple(steps), line.startswith("!"), line.endswith("/"))


def default_patterns() -> list[Pattern]:
    return list(patterns_in("\n".join(DEFAULTS.split()), "/"))


def is_ignored(path: str, patterns: Sequence[Pattern]) -> bool:
    """The last that matches decides. Unlike in git, a file can be taken back from a folder that is ignored."""
    return next((not each.is_negated for each in reversed(patterns) if each.matches(path)), False)
