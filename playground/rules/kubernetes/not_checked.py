"""Something could not be checked.

Our cluster is a bare API server. It has none of your objects, add-ons or feature gates, and the sandbox has no network.
So `lookup` finds nothing, a custom resource without its CRD cannot be validated, and a schema cannot fetch a `$ref`.
"""

import re
from collections.abc import Iterator

from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.rule import Diagnosis, Example, Rule
from playground.evaluate import Evaluation
from playground.render.subcharts import file_of
from playground.render.templates.reads import Use

ADD_ON = re.compile(r'APIVersions\.Has\s+"(?![^"]*k8s\.io/)[\w-]+\.')


def detect(evaluation: Evaluation) -> Iterator[Fault]:
    if evaluation.schema_out_of_reach:
        message = "The chart's schema was not checked: it refers to another that the sandbox cannot fetch."
        yield Fault("not-checked", "info", message, ("schema",))
    if _lookups(evaluation):
        yield Fault("lookup", "info", "The chart looks up objects in the cluster, and found none in ours.", ("lookup",))


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    fault, outline = context.fault, context.evaluation.renderer.outline
    if fault.kind == "lookup":
        places = [outline.place(use, "finds nothing here") for use in _lookups(context.evaluation)[:3]]
        why = "The output is that of a first install. In your cluster it may reuse what is there, such as a password."
        yield Diagnosis(fault.message, why, certain=True, culprit="playground", places=places)
    elif fault.kind == "not-checked":
        yield Diagnosis(fault.message, certain=True, culprit="playground", paths=[], unchecked=True)
    elif fault.failure and (question := _question_to_cluster(context)):
        yield Diagnosis(
            f"The chart needs something from your cluster that ours lacks: {fault.failure.reason}",
            "It may well render in your cluster. Nothing after this point could be checked.",
            certain=True,
            culprit="playground",
            places=[outline.place(question, "asks the cluster")],
            paths=[],
            severity="info",
            unchecked=True,
        )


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
    asking = (use for use in involved if (can_look and "lookup" in use.token.words) or ADD_ON.search(use.token.body))
    return next(asking, None)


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
        chart={
            "templates/monitor.yaml": "apiVersion: monitoring.coreos.com/v1\nkind: PodMonitor\nmetadata:\n  name: app\n"
        },
    ),
    owns=("not-checked", "lookup"),
    explains=("template-error",),
    detect=detect,
)
