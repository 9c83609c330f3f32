"""Schemathesis against every route. `python -m tests.safety.api_fuzzing [ITS OPTIONS]` runs for longer.

A generated body may name any host, so the server and its client run on a network of their own, with only loopback.
"""

import subprocess
import sys

from playground.tools import programs
from playground.tools.sandbox import bubblewrap
from playground.tools.scratch import scratch_folder
from tests.support.stack import running_stack
from tests.web.samples import REFUSED, check_of

CUT_OFF = "--cut-off"
SETTINGS = {"PLAYGROUND_ALLOWED_CHART_HOSTS": "", "PLAYGROUND_KUBE_VERSIONS": "1.34", "PLAYGROUND_DEPLOYERS": "helm3"}
ISSUE_TOKEN = (
    "from django.contrib.auth.models import User; from playground.triage.access import issue_token\n"
    "print(issue_token(User.objects.create(username='fuzz', is_staff=True), 'fuzz'))"
)
# 503 is the answer to a host that cannot be reached. A crash behind one shows in the log.
CONFIGURATION = '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "3xx", "4xx", "503"]\n'


def run_cut_off(*options):
    for program in (programs.REDIS, *programs.essentials()):
        program.path()
    jail = [bubblewrap(), "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
    return subprocess.run([*jail, sys.executable, "-m", __spec__.name, CUT_OFF, *options]).returncode


def fuzz(options):
    with scratch_folder() as folder, running_stack(folder, **SETTINGS) as stack:
        stack.share(check_of(REFUSED))  # so that triage has a group
        (folder / "schemathesis.toml").write_text(CONFIGURATION)
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{stack.url}/api/v1/openapi.json", *options]
        command += ["--checks=not_a_server_error,response_schema_conformance", "--suppress-health-check=all"]
        command += ["--request-timeout=120", f"--header=Authorization: Bearer {stack.shell(ISSUE_TOKEN)}"]
        status = subprocess.run(command, cwd=folder).returncode
        print(log := stack.log.read_text())
    return status or int("Traceback" in log)


if __name__ == "__main__":
    sys.exit(fuzz(sys.argv[2:]) if CUT_OFF in sys.argv else run_cut_off(*sys.argv[1:]))
