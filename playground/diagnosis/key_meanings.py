"""Whether a key in another place still names what the user named."""

from collections.abc import Iterable

from playground.common.names import SAME_WORD, is_initials, likeness, stems, words
from playground.common.values import KeyPath, differing_steps, is_within, value_at
from playground.diagnosis.written_keys import key_above
from playground.evaluate import Evaluation
from playground.inputs.release import Rename
from playground.render.defaults import default_values
from playground.render.subcharts import scopes

SWITCHES = ("enabled", "create", "install", "deploy", "enable")
MAIN_PARTS = ("app", "application", "main", "server", "controller", "master", "primary")
WORKLOADS = ("deployment", "statefulset", "daemonset", "workload", "pod", "container")
WHOLE_CHART = ("global", *MAIN_PARTS, *WORKLOADS)  # the sections for which a key at the top may be meant
ADDING = frozenset({"extra", "additional"})
QUALIFIERS = ("custom", "common", "default", "global", "spec", "value", "config", "setting", "option", "parameter")
ENDINGS = ("name", "count", "number", "num", "var", "variable", "list", "second", "override")
IMAGE_SYNONYMS = (("repository", "name", "image"), ("tag", "version"))
# Charts put these in or leave them out, and mean the same.
FILLERS = frozenset([*MAIN_PARTS, *WORKLOADS, *ADDING, *QUALIFIERS, *ENDINGS, *SWITCHES])
SYNONYMS = (("slave", "secondary", "replica"), *IMAGE_SYNONYMS)
# What any workload may have. At the top of the values, such a key is for the application itself.
OF_ANY_PART = frozenset({
    "metrics", "serviceMonitor", "podMonitor", "prometheusRule", "service", "ingress", "persistence", "autoscaling",
    "image", "replicas", "replicaCount", "resources", "env", "extraEnv", "args", "extraArgs", "config", "logLevel",
    "nodeSelector", "tolerations", "affinity", "podLabels", "podAnnotations", "securityContext", "podSecurityContext",
})  # fmt: skip
OF_A_CONTAINER = frozenset({"arg", "command", "env", "mount", "probe", "resource"})
SHORTEST_ABBREVIATION, MOST_PARTS = 3, 4


def keeps_subject(evaluation: Evaluation, rename: Rename) -> bool:
    """A name that the chart does not know may stand for a part that it does not have, so no word of it is given up.

    `serviceMonitor` is not `service`, and `proxy.image` is not `image`. `server.image` is, but not `cache.image`.
    """
    chart, known = evaluation.chart, evaluation.renderer.outline.known_start(rename.path[:-1])
    old, new = differing_steps(rename.path, rename.to)
    unknown = tuple(step for step in old if step in rename.path[len(known) :])
    charts = (each.folder.rstrip("/").rpartition("/")[2] for each in scopes(chart) if is_within(rename.to, each.prefix))
    lost = _unmatched(unknown, (*rename.to, chart.name, *filter(None, charts)))
    brought = _unmatched(new, rename.path)
    gained = brought - FILLERS
    is_replaced = bool(gained) and any(stems(step) <= lost for step in _names(unknown))
    # A word after a name makes another thing: a `jobSelector` is no job.
    is_extended = any(stems(step) - brought and stems(words(step)[-1]) <= gained for step in _names(new) if words(step))
    is_other = is_replaced or is_extended or _tells_apart(evaluation, lost, rename.to)
    is_for_others = (each(evaluation, rename) for each in (_picks_a_part, _widens, _leaves_its_container))
    return lost <= FILLERS and not (is_other or any(is_for_others))


def is_addition(path: KeyPath) -> bool:
    return any(ADDING & stems(str(step)) for step in path)


def _tells_apart(evaluation: Evaluation, lost: set[str], target: KeyPath) -> bool:
    """Beside `podAnnotations`, the word `pod` is no filler, and `annotations` are something else's."""
    section = value_at(default_values(evaluation.chart), target[:-1])
    wanted = [{word, *stems(str(target[-1]))} for word in lost]
    return isinstance(section, dict) and any(stems(name) in wanted for name in section)


def _picks_a_part(evaluation: Evaluation, rename: Rename) -> bool:
    """For a key at the top that any part could have, where the user has not just ended this one or left it empty."""
    name, part, values = rename.path[0], rename.to[0], evaluation.release.values
    if name not in rename.to[1:] or part in (name, *WHOLE_CHART) or key_above(values, (name,)) == (part,):
        return False
    keys = evaluation.renderer.outline.keys
    parts, workloads = ({key[0] for key in keys if key[-1] == each} for each in (name, "image"))
    is_side_part = part in workloads and not workloads.isdisjoint(MAIN_PARTS) and parts.isdisjoint(MAIN_PARTS)
    is_arbitrary = len(parts) > MOST_PARTS or (is_side_part and name in OF_ANY_PART)
    return is_arbitrary and value_at(values, (part,)) is not None


def _widens(evaluation: Evaluation, rename: Rename) -> bool:
    """For a key in a part with an image of its own: whether its new place would govern that part and others too."""
    outline, part = evaluation.renderer.outline, rename.path[:1]
    if part[0] in WHOLE_CHART or is_within(rename.to, part):
        return False
    inside = [key for key in outline.keys if is_within(key[:-1], part)]
    if not any(key[-1] == "image" for key in inside):
        return False

    def templates(patterns: Iterable[KeyPath]) -> set[str]:
        uses = outline.with_callers(use for each in patterns for _, use in outline.readers.get(each, ()))
        return {use.token.file for use in uses if use.define is None}

    own, governed = templates(inside), templates([rename.to])
    return bool(governed & own and governed - own)


def _leaves_its_container(evaluation: Evaluation, rename: Rename) -> bool:
    """A sidecar's arguments or variables are not the main container's, though the sidecar lacks a key for them."""
    section, name, keys = rename.path[:-1], str(rename.path[-1]), evaluation.renderer.outline.keys
    is_sidecar = bool(section) and section[-1] not in WHOLE_CHART and (*section, "image") in keys
    return is_sidecar and bool(stems(name) & OF_A_CONTAINER) and not is_within(rename.to, section)


def _names(path: KeyPath) -> list[str]:
    return [step for step in path if isinstance(step, str)]


def _unmatched(steps: KeyPath, others: KeyPath) -> set[str]:
    """The words of these steps that the others lack, in any spelling."""
    names, their_names = _names(steps), _names(others)
    theirs, joined = stems(" ".join(their_names)), "".join(their_names).lower()
    return {
        word
        for name in names
        if not any(likeness(name, each) >= SAME_WORD or _is_slip_or_short(name, each) for each in their_names)
        for word in stems(name)
        if not (len(word) > SHORTEST_ABBREVIATION and word in joined)
        and not any(_is_same(word, each) for each in theirs)
    }


def _is_slip_or_short(name: str, other: str) -> bool:
    is_respelt = len(stems(name)) == len(stems(other)) and likeness(name, other) > 0.8
    return is_respelt or is_initials(name, other) or is_initials(other, name)


def _is_same(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    is_abbreviated = len(shorter) >= SHORTEST_ABBREVIATION and longer.startswith(shorter)
    return (
        is_abbreviated or likeness(word, other) >= SAME_WORD or any(word in each and other in each for each in SYNONYMS)
    )
