import pytest

from tests.inputs.test_gitops import application, helm_release
from tests.inputs.test_terraform import module, resource
from tests.support.pastes import read


@pytest.mark.parametrize(
    "paste",
    [
        "helm install a b/c --disable-openapi-validation",
        resource("  disable_openapi_validation = true"),
        helm_release("  install: {disableOpenAPIValidation: true}\n"),
        application("") + "  syncPolicy: {syncOptions: [Validate=false]}\n",
    ],
)
def test_validation_can_be_switched_off(paste):
    assert not read(paste).deployer.validates
    assert read(paste.replace("true", "false").replace("=false", "=true").partition(" --")[0]).deployer.validates


@pytest.mark.parametrize(
    ("paste", "name"),
    [
        (
            resource('  postrender {\n    binary_path = "x"\n  }') + 'provider "helm" { version = "2.17.0" }',
            "postrender",
        ),
        (resource('  postrender = { binary_path = "x" }'), "postrender"),
        (module('  postrender = { binary_path = "x" }', "aws-ia/eks-blueprints-addon/aws"), "postrender"),
    ],
)
def test_what_is_not_applied_is_said(paste, name):
    release = read(paste)
    assert any(
        f"`{name}` " in each.message and " not " in each.message for each in (*release.gaps, *release.assumptions)
    )


def test_a_space_after_a_comma_does_not_make_two_settings_one_value():
    release = read('helm install a b/c --set "replicas=4, service.port=81"')
    assert (release.values, release.reshaped) == ({"replicas": 4, " service": {"port": 81}}, ())
