import subprocess

import yaml
from playwright.sync_api import expect

from playground.web.pages.examples import SAMPLES
from tests.browser.workbench import TYPO, Workbench, text_file


def test_yaml_hcl_and_shell_are_highlighted(bench):
    for text, token, word in [
        ("replicas: 2\n", "key", "replicas"),
        ('set {\n  name = "replicas"\n  value = 2\n}\n', "keyword", "set"),
        ("helm install demo gateway --set replicas=2\n", "key", "--set"),
    ]:
        bench.paste(text)
        expect(bench.editor.locator(f".token-{token}").first).to_have_text(word)


def test_an_underline_leads_to_its_fix(bench):
    bench.paste(TYPO)
    bench.expect_verdict("Deploys, with 1 warning")
    bench.editor.locator(".cm-lintRange-warning").first.hover()
    bench.page.locator(".cm-diagnosticAction").first.click()
    expect(bench.button("Apply fix").first).to_be_focused()
    bench.page.keyboard.press("Enter")
    bench.expect_verdict("No problems found")
    bench.editor.press("ControlOrMeta+z")
    assert bench.text() == TYPO


def test_a_fix_lands_right_after_emoji_and_keeps_the_line_ends(bench):
    bench.open_files(text_file("prod.yaml", "# 🚀🚀 launch\r\nimage: app\r\nreplicaz: 2\r\n"))
    bench.editor.press("ControlOrMeta+Home")
    bench.page.keyboard.insert_text("# 🙂\n")
    bench.expect_verdict("Deploys, with 1 warning")
    bench.button("Apply fix").first.click()
    bench.expect_verdict("No problems found")
    saved = bench.downloaded(lambda: bench.file_action("Download this file"))
    assert saved.decode() == "# 🙂\r\n# 🚀🚀 launch\r\nimage: app\r\nreplicas: 2\r\n"


def test_the_charts_keys_are_completed_with_default_and_comment(bench):
    bench.settle()
    for before, after in [
        ("ingress:\n  ho", "ingress:\n  host: "),
        ("spec:\n  values:\n    ingress:\n      ho", "spec:\n  values:\n    ingress:\n      host: "),
        ("--set ingress.ho", "--set ingress.host"),
    ]:
        bench.paste(before)
        bench.editor.press("Control+Space")
        expect(bench.page.locator(".cm-completionInfo")).to_have_text("The host name that the Ingress answers to.")
        bench.page.get_by_role("option", name='"gateway.local"').click()
        assert bench.text() == after


def test_files_are_added_renamed_and_removed(bench):
    bench.paste("replicas: 2\n")
    bench.button("Add a values file").click()
    bench.paste("replicas: 3\n")
    bench.file_action("Rename this file…")
    bench.enter("File name", "prod.yaml")
    expect(bench.line("replicas: 3")).to_be_visible()
    bench.tab("prod.yaml").press("Delete")
    expect(bench.line("replicas: 2")).to_be_visible()


def test_any_input_is_copied_as_one_values_file(bench):
    bench.paste("helm install demo gateway --set replicas=2,ingress.host=a.example.com")
    bench.file_action("Copy as one values file")
    assert yaml.safe_load(bench.copied()) == {"replicas": 2, "ingress": {"host": "a.example.com"}}


def test_a_template_is_edited_in_place_and_the_edit_dropped(bench):
    bench.button("Chart files").click()
    bench.enter("Chart file", "service")
    expect(bench.editor).to_contain_text("kind: Service")
    bench.paste(bench.text().replace("port: 80\n", "port: 81\n"))
    expect(bench.tab("service.yaml")).to_contain_text("edited")
    bench.tab("Manifests").click()
    expect(bench.line("- port: 81", "#manifests")).to_be_visible()
    bench.file_action("Drop my edits of this file")
    expect(bench.line("- port: 80", "#manifests")).to_be_visible()


def test_a_scratch_chart_needs_no_reference(example):
    example.page.get_by_text("Examples").click()
    example.page.get_by_role("button", name="A scratch chart").click()
    expect(example.line('greeting: "ahoy"')).to_be_visible()
    example.button("Chart files").click()
    example.enter("Chart file", "account.yaml")
    expect(example.tab("account.yaml")).to_be_visible()
    example.paste("apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {{ .Values.greeting }}\n")
    expect(example.line("name: ahoy")).to_be_visible()


def test_a_charts_patch_downloads_as_a_git_diff(page, tmp_path):
    bench = Workbench(page, example="indent-for-nindent")
    patch = bench.downloaded(bench.button("Download the patch").click)
    template = tmp_path / "templates/serviceaccount.yaml"
    template.parent.mkdir()
    template.write_text((SAMPLES / "indent-for-nindent/chart/templates/serviceaccount.yaml").read_text())
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True)
    assert "toYaml . | nindent 4" in template.read_text()


def test_ctrl_z_takes_back_a_fix_and_undo_keeps_the_focus(bench):
    bench.paste(TYPO)
    for undo in (lambda: bench.page.keyboard.press("ControlOrMeta+z"), bench.button("Undo").click):
        bench.expect_verdict("Deploys, with 1 warning")
        bench.button("Apply fix").first.click()
        bench.expect_verdict("No problems found")
        undo()
        assert bench.text() == TYPO
        expect(bench.page.locator("#verdict")).to_be_focused()
    bench.page.keyboard.press("ControlOrMeta+z")
    expect(bench.editor).not_to_contain_text("replica")


def test_a_fixs_line_is_shown_and_the_toast_covers_none_of_the_editor(bench):
    bench.paste("# a comment\n" * 90 + TYPO)
    bench.editor.press("ControlOrMeta+Home")
    bench.expect_verdict("Deploys, with 1 warning")
    bench.button("Apply fix").first.click()
    expect(bench.editor.locator(".cm-linked")).to_have_text("replicas: 2")
    expect(bench.editor.locator(".cm-linked")).to_be_in_viewport(ratio=0.9)
    editor, toast = (bench.page.locator(each).bounding_box() for each in ("#editor", "#toast > div"))
    assert editor["y"] + editor["height"] <= toast["y"]


def test_a_download_has_its_syntaxs_extension(bench):
    for text, name in [("replicas: 2\n", "input.yaml"), ('set {\n  name = "a"\n  value = 2\n}\n', "input.tf")]:
        bench.paste(text)
        with bench.page.expect_download() as download:
            bench.file_action("Download this file")
        assert download.value.suggested_filename == name


def test_a_null_that_deletes_a_default_is_among_the_values(bench):
    bench.paste("ingress:\n  annotations:\n    kubernetes.io/ingress.class: null\n")
    bench.tab("Values").click()
    row = bench.page.locator("#values .value.mine")
    expect(row).to_contain_text("kubernetes.io/ingress.class: null")
    expect(row).to_contain_text("deletes the key")
    expect(row).to_contain_text('overrides "nginx"')
