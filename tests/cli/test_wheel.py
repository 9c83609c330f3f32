import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.stack import COMMAND, environment_for

ROOT = Path(__file__).parents[2]


def test_an_unpacked_wheel_finds_its_templates_and_bundle(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    environment = environment_for(tmp_path / "data", PYTHONPATH=str(tmp_path / "site"))

    def manage(*arguments):
        return subprocess.check_output([*COMMAND, "manage", *arguments], cwd=tmp_path, env=environment, text=True)

    template = min(ROOT.glob("templates/*.html")).name
    load = f"from django.template.loader import get_template; print(get_template({template!r}).origin)"
    assert f"{tmp_path}/site/playground/assets/templates/" in manage("shell", "--command", load)
    manage("collectstatic", "--no-input")
    assert list(tmp_path.glob("data/static/bundle/*.js.gz"))
