"""A chart of one ConfigMap, made from its defaults and the lines of its data."""

import pytest
import yaml

from tests.support.engine import CONFIG_MAP, faults, on_sample


@pytest.fixture
def faults_with(engine):
    def findings(text, defaults, body, **others):
        files = {"values.yaml": yaml.safe_dump(defaults), "templates/deployment.yaml": CONFIG_MAP + body}
        files |= {"templates/service.yaml": "", **{f"templates/{name}.yaml": each for name, each in others.items()}}
        return faults(engine.check(on_sample(text, files)))

    return findings


def printing(*paths):
    return "".join(f"  {path.replace('.', '-')}: {{{{ .Values.{path} | quote }}}}\n" for path in paths)


def titles(findings):
    return [fix.title for finding in findings for fix in finding.fixes]
