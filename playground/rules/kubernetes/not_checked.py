"""Something could not be checked.

Our cluster holds only the objects that you give it, and the add-ons that we know. So `lookup` finds nothing else, and a
custom resource needs its CRD. Webhooks, Kyverno and Gatekeeper are programs in your cluster, which we cannot run.
"""

import re
from collections.abc import Iterator

from playground.addons.asked import API
from playground.cluster.admission.engines import NOT_RUN
from playground.common.values import leaves
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.render.subcharts import file_of
from playground.render.templates.parser import tokens
from playground.render.templates.reads import Use

ASKS_FOR_API = re.compile(r"(?i)APIVersions\.Has\b")
GIVE_OBJECTS = "Give the objects that it looks for, with `--cluster` or in the Cluster tab."
GIVE_API = "If your cluster has that API, name it with `--api-versions`, or give its CRD."


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    if evaluation.schema_out_of_reach:
        why = evaluation.run.schemas.failure(evaluation.chart)
        message = f"The chart's schema was not checked: it refers to another that could not be had. {why}".rstrip()
        yield Fault("not-checked", "info", message, ("schema",))
    if evaluation.renderer.target.findable:
        if any(map(_looks_up, (value for _, value in leaves(evaluation.release.values)))):
            message = "A `lookup` in one of your values was not shown the cluster's objects: only templates see them."
            yield Fault("not-checked", "info", message, ("lookup in a value",))
    elif _lookups(evaluation):
        yield Fault("lookup", "info", "The chart looks up objects in the cluster, and found none in ours.", ("lookup",))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    fault, outline = context.fault, context.evaluation.renderer.outline
    if fault.kind == "lookup":
        places = [outline.place(use, "finds nothing here") for use in _lookups(context.evaluation)[:3]]
        why = "The output is that of a first install. In your cluster it may reuse what is there, such as a password."
        yield Diagnosis(fault.message, why, certain=True, culprit="playground", places=places, advice=GIVE_OBJECTS)
    elif fault.kind == "not-checked":
        yield Diagnosis(
            fault.message, certain=True, culprit="playground", paths=[], advice=_advice(fault), unchecked=True
        )
    elif fault.failure and (question := _question_to_cluster(context)):
        yield Diagnosis(
            f"The chart needs something from your cluster that ours lacks: {fault.failure.reason}",
            "It may well render in your cluster. Nothing after this point could be checked.",
            certain=True,
            culprit="playground",
            places=[outline.place(question, "asks the cluster")],
            paths=[],
            advice=GIVE_OBJECTS if "lookup" in question.token.words else GIVE_API,
            severity="info",
            unchecked=True,
        )


def _advice(fault: Fault) -> str:
    detail = fault.violations[0].detail if fault.violations else ""
    if "comes from an add-on" in detail:
        return "Give its CRD with `--cluster` or in the Cluster tab, or name a chart that has it with `--add-on`."
    return "`check --print-manifests` prints the objects for such a tool." if NOT_RUN in detail else ""


def _looks_up(value: object) -> bool:
    return isinstance(value, str) and "lookup" in value and any("lookup" in each.words for each in tokens("", value))


def _question_to_cluster(context: DiagnosisContext) -> Use | None:
    """The `lookup` or add-on test that the failing action, or a condition around it, depends on."""
    assert context.fault.failure
    outline, stack = context.evaluation.renderer.outline, context.fault.failure.stack
    involved = [use for each in stack for use in (each, *each.guards)]
    for use in involved:
        variables = {word.partition(".")[0] for word in use.token.words if re.match(r"\$\w", word)}
        earlier = (each for each in outline.templates[use.token.file].uses if each.token.start < use.token.start)
        involved += [
            each
            for each in earlier
            if each.token.kind == "assign" and each.token.words[0] in variables and each not in involved
        ]
    can_look = context.evaluation.release.deployer.client.renders_against_cluster
    asking = (
        use for use in involved if (can_look and "lookup" in use.token.words) or _is_unanswered(context.evaluation, use)
    )
    return next(asking, None)


def _is_unanswered(evaluation: Evaluation, use: Use) -> bool:
    """Whether it asks for an add-on's API of which we know neither that the cluster has it, nor that it has not."""
    if not ASKS_FOR_API.search(use.token.body):
        return False
    state, given = evaluation.cluster_state, evaluation.renderer.target.api_versions
    named = API.findall(use.token.body)
    if not named:  # the template works out which
        return not any(word.startswith('"') and "/" in word for word in use.token.words)
    own = (each for each in named if not state.server.is_built_in(each[0]) and not state.denies(each[0]))
    return any(f"{group}/{version}{kind}" not in given for group, version, kind in own)


def _lookups(evaluation: Evaluation) -> list[Use]:
    if not evaluation.release.deployer.client.renders_against_cluster:  # its lookups find nothing either
        return []
    outline = evaluation.renderer.outline
    files = dict.fromkeys(file_of(evaluation.chart, document.source) for document in evaluation.render.documents)
    return [use for file in files for use in outline.lookups_from(file)]


RULE = Rule(
    explain,
    Example(
        "replicaCount: 2\n",
        chart={"templates/lantern.yaml": "apiVersion: lights.example.com/v1\nkind: Lantern\nmetadata:\n  name: app\n"},
    ),
    owns=("not-checked", "lookup"),
    explains=("template-error",),
    detect=detect,
)
