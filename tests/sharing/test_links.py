import json
import os
import shlex
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from markdown_it import MarkdownIt

from playground.charts.archive import pack
from playground.tools import programs
from tests.support.repositories import ChartRepository, write_files
from tests.support.repros import (
    HITS_THE_BUG,
    REFUSED_LABEL,
    all_that_is_kept,
    downloaded,
    leaked,
    preview,
    request_for,
    share,
    shop,
    unique_name,
)
from tests.support.stack import COMMAND, environment_for, eventually, free_port, started

HELM_RELEASE = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  values:\n"
SAVED = sorted(Path(__file__).with_name("saved").glob("format-*"))


def rules(report):
    return [finding["rule"] for finding in report["findings"]]


def delete(stack, link, token=None):
    headers = {"Authorization": f"Bearer {token or link['delete_token']}"}
    return stack.http.delete(f"/api/v1/links/{link['id']}", headers=headers).status_code


def archives(stack, link):
    with stack.database() as database:
        query = "SELECT count(*) FROM sharing_archive WHERE digest = ?"
        return database.execute(query, [link["report"]["setup"]["digest"]]).fetchone()[0]


def reproduce(stack, link, folder):
    write_files(folder, downloaded(stack, link))
    environment = {**os.environ, "HELM": str(programs.helm(link["tools"]["helm"]).path())}
    return subprocess.run(["sh", folder / "reproduce.sh"], env=environment, capture_output=True, text=True)


def test_what_is_published_is_what_was_previewed(stack, chart):
    shown = preview(stack, request_for(chart, f"activation: abcdef\n{REFUSED_LABEL}"))
    published = stack.http.post("/api/v1/links", json={"preview": shown["id"]}).json()
    link = stack.http.get(f"/api/v1/links/{published['id']}").json()
    assert link["markdown"] == f"{shown['link'].pop('markdown')}\n### Repro\n\n{published['url']}\n"
    assert {name: link[name] for name in shown["link"]} == shown["link"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({}, 400),
        ({"preview": "a", "mask": ["b"]}, 400),
        ({"preview": "gone"}, 404),
        ({"check": {}, "redacted": 1}, 422),
    ],
)
def test_a_mistaken_request_publishes_nothing(stack, body, status):
    assert stack.http.post("/api/v1/links", json=body).status_code == status


def test_a_copy_runs_and_is_shared_again_when_the_repository_and_the_first_link_are_gone(stack):
    with ChartRepository() as repository:
        origin = repository.add(shop(name=unique_name()))
        link = share(stack, request_for(origin, REFUSED_LABEL, kube_version="1.34"))
    assert stack.check(link["rerun"])["findings"] == link["report"]["findings"]
    copy = share(stack, link["rerun"] | {"inputs": [{"name": "values.yaml", "text": "greeting: hi\n"}]})
    assert delete(stack, link) == 204
    assert copy["request"]["chart"] == origin
    assert stack.check(copy["rerun"])["diff"] == copy["report"]["diff"] != []


def test_only_the_token_deletes_a_link_and_the_chart_goes_with_the_last(stack, repository):
    check = request_for(repository.add(shop(name=unique_name())), "greeting: hi\n")
    first, second = share(stack, check), share(stack, check)
    with stack.database() as database:
        assert first["delete_token"] not in "".join(database.iterdump())
    assert delete(stack, first, second["delete_token"]) == 403
    assert delete(stack, first) == 204
    assert stack.http.get(first["url"]).status_code == 404
    assert rules(stack.check(first["rerun"])) == ["bad-request"]
    assert archives(stack, second) == 1
    assert delete(stack, second) == 204
    assert archives(stack, second) == 0


def test_a_deleted_link_leaves_no_bytes_in_sqlites_files(stack, chart):
    def files_with_it():
        return [file.name for file in stack.data_dir.glob("playground.sqlite3*") if b"wombatx" in file.read_bytes()]

    check = request_for(chart, "podLabels:\n  wombatx: true\n")
    preview(stack, check)
    link = share(stack, check)
    assert files_with_it()
    assert delete(stack, link) == 204
    assert files_with_it() == []


def test_a_copy_of_a_scratch_chart_is_shared_again_with_its_chart(stack):
    files = [{"name": f"chart/{name}", "text": text.decode()} for name, text in shop(buggy=True).items()]
    link = share(stack, request_for(None, HITS_THE_BUG, chart_files=files))
    copy = share(stack, link["rerun"])
    assert not copy["private_chart"] and link["id"] not in json.dumps(copy)
    assert len(copy["request"]["chart_files"]) == len(files) and rules(copy["report"]) == ["bad-indentation"]


def test_a_private_chart_leaves_no_trace_without_the_choice(stack):
    files = shop(buggy=True, name=unique_name())
    edited = [{"name": "chart/templates/configmap.yaml", "text": files["templates/configmap.yaml"].decode()}]
    link = share(stack, request_for(stack.upload(pack(files)), HITS_THE_BUG, chart_files=edited))
    everything = json.dumps(link) + str(downloaded(stack, link))
    assert link["chart_withheld"] and rules(link["report"]) == ["bad-indentation"]
    assert not [text for text in ("toYaml", "only-in-the-template", "configmap", "upload:") if text in everything]
    assert "chart.tgz" not in downloaded(stack, link)


def test_the_download_reproduces_the_error_with_plain_helm(stack, tmp_path):
    link = share(stack, request_for(stack.upload(pack(shop(buggy=True))), HITS_THE_BUG), publish_chart=True)
    done = reproduce(stack, link, tmp_path)
    assert done.returncode == 1 and link["report"]["findings"][0]["tool_message"] in done.stderr


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (REFUSED_LABEL, 0, "needs a cluster, of Kubernetes 1.34:\n  helm install --create-namespace"),
        ("greting: hello\n", 0, "Look for the following in its output.\n\nThe chart does not read `greting`"),
        ('set {\n  name = "greeting"\n  value = "one,two"\n}', 1, 'Error: failed parsing --set data: key "two" has no'),
        ('set {\n  name = "greeting"\n  value =\n', 1, "That step needs Terraform"),
    ],
    ids=["cluster", "warning", "set", "hcl"],
)
def test_the_script_shows_the_error_or_says_which_step_does(stack, chart, tmp_path, text, status, said):
    done = reproduce(stack, share(stack, request_for(chart, text, "paste", kube_version="1.34")), tmp_path)
    assert (done.returncode, "kind: ConfigMap" in done.stdout) == (status, not status)
    assert said in done.stderr


def test_the_markdown_and_the_download_hold_the_installed_values_and_edited_files(stack, chart, tmp_path):
    template = shop()["templates/configmap.yaml"].decode() + "immutable: true\n"
    edited = [{"name": "chart/templates/configmap.yaml", "text": template}]
    installed = [{"name": "old.yaml", "text": "greeting: earlier\n"}]
    link = share(stack, request_for(chart, REFUSED_LABEL, chart_files=edited, upgrade_from_values=installed))
    assert all(part in link["markdown"] for part in ("Installed chart", "greeting: earlier", "+immutable: true"))
    done = reproduce(stack, link, tmp_path)
    install, upgrade = (shlex.split(line) for line in done.stderr.splitlines() if line.startswith("  helm "))
    helm = [programs.helm(link["tools"]["helm"]).path(), "template"]
    old, new = (subprocess.check_output(helm + each[2:], cwd=tmp_path, text=True) for each in (install, upgrade))
    assert (install[1], upgrade[1]) == ("install", "upgrade")
    assert "earlier" in old and "immutable" not in old and "immutable: true" in new


def test_text_in_the_script_stays_text(stack, chart, tmp_path):
    greeting = "$(touch ran) `touch ran` '; touch ran; '"
    quoted = greeting.replace("'", "'\\''")
    link = share(stack, request_for(chart, f"helm install a b --set-string 'greeting={quoted}'", "../../x;y"))
    done = reproduce(stack, link, tmp_path)
    assert f'greeting: "{greeting}"' in done.stdout
    assert not (tmp_path / "ran").exists() and (tmp_path / "inputs/1-x_y").exists()


def test_terraform_and_edited_files_reproduce_with_plain_helm(stack, chart, tmp_path):
    extra = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Values.greeting }}}\n".replace("}}}", "}} }")
    files = [{"name": "chart/templates/extra.yaml", "text": extra}]
    link = share(stack, request_for(chart, 'set = [{ name = "greeting", value = "hi" }]', "main.tf", chart_files=files))
    assert "metadata: {name: hi }" in reproduce(stack, link, tmp_path).stdout


def test_the_markdown_has_the_minimal_input_and_nothing_active(stack, chart):
    text = 'greeting: hi\npodLabels:\n  "` <img src=x> [a](b) ``` @team": "#1"\n'
    link = share(stack, request_for(chart, text, "<b>`.yaml"))
    markdown = stack.http.get(f"/api/v1/links/{link['id']}/markdown").text
    html = MarkdownIt().render(markdown)
    assert "greeting" not in markdown and "podLabels" in markdown
    assert all(
        part in markdown for part in ("shop 1.0.0", link["tools"]["helm"], "### Error", "### Cause", link["url"])
    )
    assert not [tag for tag in ("<img", "<a ", "<b>") if tag in html]


@pytest.mark.parametrize(
    ("text", "minimal"),
    [
        (f"# Ours\ngreeting: hi\n\n{REFUSED_LABEL}  team: a\nenv:\n  - name: A\n", REFUSED_LABEL),
        ("hashed: hi\ngreting: hello\nmode: cluster\n", "greting: hello\n"),
        ("greeting: hi\nenv: [\nmode: cluster\n", None),
        ("helm install a b --set greeting=hi,podLabels.a=true --set mode=x", "helm install a b --set podLabels.a=true"),
        (
            f"{HELM_RELEASE}    greeting: hi\n    podLabels: {{a: true}}\n",
            f"{HELM_RELEASE}    podLabels: {{a: true}}\n",
        ),
        (
            'set {\n  name = "greeting"\n  value = "hi"\n}\n# Why\nset {\n  name = "podLabels.a"\n  value = true\n}\n',
            'set {\n  name = "podLabels.a"\n  value = true\n}\n',
        ),
    ],
    ids=["values", "silent", "broken", "command", "flux", "terraform"],
)
def test_minimising_leaves_the_lines_that_give_the_finding(stack, chart, text, minimal):
    check = request_for(chart, text, "paste")
    inputs = stack.http.post("/api/v1/minimise", json={"check": check}).json()["inputs"]
    assert inputs[0]["text"] == minimal if minimal else "greeting" not in inputs[0]["text"]
    assert rules(stack.check(check | {"inputs": inputs}))[0] == rules(stack.check(check))[0]


def test_minimising_keeps_the_finding_that_was_chosen(stack, chart):
    check = request_for(chart, "greting: hi\nmoed: cluster\n" + REFUSED_LABEL)
    chosen = next(each for each in stack.check(check)["findings"] if "moed" in each["message"])
    link = preview(stack, check, minimise=chosen, mask=["true"])["link"]  # the mask takes an earlier finding away
    assert link["request"]["inputs"][0]["text"] == "moed: cluster\n"
    assert "moed" in link["summary"] and "moed" in link["markdown"].partition("### Cause")[2]
    gone = stack.http.post("/api/v1/previews", json={"check": request_for(chart, REFUSED_LABEL), "minimise": chosen})
    assert gone.status_code == 400 and "any more" in gone.json()["detail"]


def test_minimising_needs_a_finding(stack, chart):
    response = stack.http.post("/api/v1/minimise", json={"check": request_for(chart, "greeting: hi\n")})
    assert response.status_code == 400 and "no finding" in response.json()["detail"]


def test_the_command_prints_the_link_last(stack, tmp_path):
    values = f"auth: {{password: swordfish}}\n{REFUSED_LABEL}"
    write_files(tmp_path, {"values.yaml": values.encode()} | {f"shop/{name}": text for name, text in shop().items()})
    options = ["--server", stack.url, "--chart", "shop", "--publish-chart", "--minimise", "values.yaml"]
    done = subprocess.run([*COMMAND, "share", *options], cwd=tmp_path, capture_output=True, text=True, check=True)
    link = stack.http.get(done.stdout.splitlines()[-1].replace("/s/", "/api/v1/links/")).json()
    assert link["request"]["inputs"][0]["text"] == REFUSED_LABEL and not link["chart_withheld"]
    assert "To delete it" in done.stderr and "Masked at an option" not in done.stderr


@pytest.fixture(scope="module")
def lone_web(stack, tmp_path_factory):
    """A web process on the same database, with neither Redis nor a worker."""
    folder, port = tmp_path_factory.mktemp("lone"), free_port()
    environment = environment_for(
        folder / "data",
        DATABASE_URL=f"sqlite:///{stack.data_dir}/playground.sqlite3",
        REDIS_URL=f"unix://{folder}/absent.sock",
        PLAYGROUND_SECRET_KEY="k" * 50,
        PLAYGROUND_ARTIFACT_HUB_URL="",
    )

    def is_up():
        with suppress(httpx.TransportError):
            return http.get("/healthz").status_code == 503

    with (
        started(["web", f"--port={port}"], environment, folder / "log"),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):
        eventually(is_up)
        yield replace(stack, http=http)


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: path.name)
def test_a_saved_link_opens_whole_without_redis_and_runs_again(stack, lone_web, saved, tmp_path):
    text, link_id = (saved / "link.json").read_text(), saved.name.replace("-", "")
    stored = json.loads(text)
    with stack.database() as database:
        archive = stored["charts"]["chart"]["digest"], (saved / "chart.tgz").read_bytes()
        database.execute("INSERT OR IGNORE INTO sharing_archive (digest, data) VALUES (?, ?)", archive)
        columns = "id, created, delete_token_hash, frozen"
        database.execute(f"INSERT INTO sharing_link ({columns}) VALUES (?, datetime(), '', ?)", [link_id, text])
        database.execute("INSERT INTO sharing_link_archives (link_id, archive_id) VALUES (?, ?)", [link_id, archive[0]])
    link = lone_web.http.get(f"/api/v1/links/{link_id}").json()
    assert all(link[part] == stored[part] for part in ("request", "report", "rendered", "tools", "masked"))
    assert link["markdown"].startswith(stored["markdown"])
    assert stored["title"] in lone_web.http.get(f"/s/{link_id}").raise_for_status().text
    assert stored["report"]["findings"][0]["tool_message"] in reproduce(lone_web, link, tmp_path).stderr
    assert stack.check(link["rerun"])["findings"][0]["severity"] == "error"


@pytest.mark.parametrize(
    "text",
    [
        "helm install first ./a\nhelm install vlorpenzquat ./a --set podLabels.public=true\n",
        (
            'resource "helm_release" "quux" {\n  for_each = toset(["first", "vlorpenzquat"])\n'
            '  set = [{ name = "podLabels.public", value = each.key == "first" ? "a" : "true" }]\n}\n'
        ),
    ],
    ids=["command", "for_each"],
)
def test_a_release_is_still_found_once_its_name_is_masked(stack, chart_repository, text):
    link = share(stack, request_for(chart_repository.add(shop()), text, "paste"), minimise=0)
    assert (link["verdict"], link["same_findings"]) == ("error", True)
    assert leaked(["vlorpenzquat"], all_that_is_kept(stack, link)) == []
