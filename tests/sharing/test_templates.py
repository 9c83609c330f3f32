"""A link to what a template makes shows the same fault, and no secret that a variable holds."""

import msgspec
import pytest

from playground.request import CheckRequest, File
from playground.sharing.freezing import Wish, freeze

VALUES = "{podLabels: {public: true}, activation: %s}"
PASTES = {
    "set.yaml": f"""\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: shop}}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [list: {{elements: [{{word: elephant}}]}}]
  template:
    metadata: {{name: shop}}
    spec:
      source:
        helm:
          values: |
            {VALUES % "{{ .word | upper }}"}
""",
    "helmfile.yaml.gotmpl": "values: [{word: elephant}]\n---\nreleases:\n- name: shop\n  chart: a/shop\n  values:\n  - "
    + VALUES % "{{ .Values.word | upper | quote }} ",
    "k3s.yaml": "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: shop}\n"
    "spec:\n  valuesContent: |\n    " + VALUES % "elephant",
    "play.yaml": "- vars: {word: elephant}\n  kubernetes.core.helm:\n    name: shop\n    values: "
    + VALUES % '"{{ word }}"',
}


@pytest.mark.parametrize("name", PASTES)
def test_a_variable_that_reaches_a_secret_is_masked(services, chart, name):
    frozen = freeze(Wish(CheckRequest((File(name, PASTES[name]),), chart)), services)
    published = msgspec.json.encode(frozen).decode()
    assert "elephant" not in published.lower() and "podLabels.public" in published and frozen.frozen.same_findings
