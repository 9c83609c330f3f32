"""The CRDs that a release installs, which judge the custom resources of the others."""

from playground.addons.published import kind_defined_by
from playground.diagnosis.stand_ins import with_fitted_stand_ins
from playground.evaluate import Run, Services
from playground.manifests import cluster_objects
from playground.manifests.cluster_objects import CRD
from playground.request import CheckRequest, File


def installed_by(request: CheckRequest, services: Services, kinds: tuple[str, ...]) -> list[tuple[str, File]]:
    """Those for these kinds, each with its own. A chart that cannot have any is not rendered."""
    evaluation = Run(services).evaluate(request)
    if evaluation.input_errors or not any(CRD.encode() in content for content in evaluation.chart.files.values()):
        return []
    evaluation = with_fitted_stand_ins(evaluation)
    documents = [*evaluation.crds, *([] if evaluation.render.error else evaluation.render.documents)]
    files = (File(f"{each.name}.yaml", each.text) for each in documents if each.kind == CRD)
    found = ((kind_defined_by(crd)[1], file) for file in files for crd in cluster_objects.in_file(file))
    return [(kind, file) for kind, file in found if kind in kinds]
