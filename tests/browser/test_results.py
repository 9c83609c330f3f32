import yaml
from playwright.sync_api import expect

from tests.browser.workbench import GATEWAY, Workbench, gateway

LABELLED = """apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    helm.sh/chart: gateway-{{ .Chart.Version }}
"""
LONG = """{{- range $object := until 7 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: part-{{ $object }}
data:
  rows: |
    {{- range until (int $.Values.rows) }}
    row {{ $object }}.{{ . }}.
    {{- end }}
{{- end }}
"""
DEFINITION = """{{- if .Values.define }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
{{- end }}
"""


def test_the_diff_marks_changed_words_in_one_column_or_two(example):
    expect(example.line("replicas: 2").locator(".changed")).to_have_text("2")
    expect(example.page.locator("#diff summary").first).to_contain_text("Ingress/demo1 error+3−1")  # noqa: RUF001
    example.field("Side by side").check()
    pair = example.page.locator(".pair", has_text="replicas: 2")
    expect(pair.locator(".text")).to_have_text(["  replicas: 1", "  replicas: 2"])


def test_unchanged_stretches_unfold(example):
    expect(example.line("kind: Ingress")).to_have_count(0)
    example.button("Show 2 unchanged lines").first.click()
    expect(example.line("kind: Ingress")).to_be_visible()
    expect(example.line("number: 80").locator(".number")).to_have_text(["18", "20"])


def test_definitions_start_folded(page, chart_repository):
    bench = Workbench(page, chart=chart_repository.add(gateway(files={"templates/crd.yaml": DEFINITION})))
    bench.paste("define: true\nreplicas: 2\n")
    expect(bench.line("replicas: 2")).to_be_visible()
    bench.settle()
    expect(bench.line("group: example.com")).to_have_count(0)
    page.locator("#diff .name", has_text="routes.example.com").click()
    expect(bench.line("group: example.com")).to_be_visible()


def test_35000_lines_are_searched_while_few_are_drawn(page, chart_repository):
    bench = Workbench(page, chart=chart_repository.add(gateway(files={"templates/long.yaml": LONG})))
    bench.paste("rows: 5000\n")
    expect(page.locator("#diff .plus")).to_have_text(["+5000"] * 7)
    bench.settle()
    bench.field("Search the diff").fill("ROW 6.4998.")
    expect(page.locator("#diff")).to_contain_text("1 matching line in 1 object")
    bench.field("Search the diff").press("Enter")
    expect(page.locator("#diff .match")).to_be_in_viewport()
    assert page.locator("#diff .line").count() < 1000


def test_markup_in_a_value_stays_text(bench):
    bench.paste('ingress:\n  annotations:\n    note: "<img src=x>"\n<b>key</b>: 1\n')
    expect(bench.line("<img src=x>")).to_be_visible()
    expect(bench.findings.first).to_contain_text("<b>key</b>")


def test_manifests_and_notes_are_shown_copied_and_downloaded(example):
    example.tab("Manifests").click()
    expect(example.page.locator("#manifests")).to_contain_text("The gateway answers at http://shop.example.com/")
    saved = example.downloaded(example.button("Download all").click).decode()
    assert {each["kind"] for each in yaml.safe_load_all(saved)} == {"Deployment", "Ingress", "Service"}
    example.button("Copy all").click()
    assert example.copied() == saved
    example.page.locator(".object", has_text="NOTES").get_by_role("button", name="Copy").click()
    assert example.copied().strip() == "The gateway answers at http://shop.example.com/"


def test_a_rendered_line_leads_to_its_template_and_value(example):
    example.line("host: shop.example.com").click()
    expect(example.inspector).to_contain_text('ingress.host: "shop.example.com"')
    expect(example.editor.locator(".cm-linked")).to_contain_text("host: shop.example.com")
    example.inspector.get_by_role("button", name="templates/ingress.yaml:13").click()
    expect(example.editor.locator(".cm-linked")).to_contain_text("{{ .Values.ingress.host }}")


def test_a_value_leads_to_the_lines_that_it_affects(example):
    example.editor.get_by_text("replicas").click()
    expect(example.inspector).to_contain_text("replicas affects 1 line in 1 object")
    example.inspector.get_by_role("button", name="line 6").click()
    expect(example.page.locator("#diff .selected .reached")).to_contain_text("replicas: 2")


def test_a_cursor_move_is_forgotten_once_the_text_changes(bench):
    page, asked = bench.page, []
    bench.paste("replicas: 2\n")
    expect(bench.line("replicas: 2")).to_be_visible()
    page.clock.install(time=0)
    page.clock.pause_at(60)  # so that the edit and its check both come before the page follows the move
    page.on("request", lambda request: "value-reach" in request.url and asked.append(request.post_data_json["line"]))
    bench.editor.press("ArrowUp")
    page.keyboard.insert_text("image: nginx:2\n")
    bench.button("Check").click()
    expect(bench.line("nginx:2")).to_be_visible()
    page.clock.run_for(1000)
    page.clock.resume()
    bench.settle()
    bench.editor.press("End")
    expect(bench.inspector).to_contain_text("replicas affects 1 line")
    assert asked == [2]


def test_the_keyboard_alone_traces_a_line(example):
    example.tab("Findings and diff").press("ArrowRight")
    example.page.get_by_role("group", name="Lines of Deployment/demo").focus()
    for key in ["End", "Enter"]:
        example.page.keyboard.press(key)
    expect(example.inspector).to_contain_text("{{ .Values.image }}")
    example.page.keyboard.press("Escape")
    expect(example.inspector).to_be_hidden()


def test_values_show_their_type_winner_and_losers(example):
    example.tab("Values").click()
    replicas = example.page.locator("#values .value", has_text="replicas")
    expect(replicas.locator("> div")).to_have_text(["replicas: 2float64values.yaml:1", "overrides 1chart defaults"])
    expect(example.page.locator("#values .value")).to_have_count(7)
    example.field("Only what I set").check()
    expect(example.page.locator("#values .value")).to_have_count(4)


def test_other_values_can_be_the_other_side(bench):
    bench.paste("replicas: 2\n")
    bench.field("Compare with").select_option("values")
    bench.paste("replicas: 9\n")
    expect(bench.page.locator("#diff .removed")).to_contain_text("replicas: 9")
    expect(bench.page.locator("#diff .added")).to_contain_text("replicas: 2")


def test_an_upgrade_shows_what_is_refused_and_hides_noise(page, chart_repository):
    old = (GATEWAY / "chart/templates/deployment.yaml").read_text().replace("app:", "name:")
    chart_repository.add(gateway("0.9.0", {"templates/deployment.yaml": old, "templates/settings.yaml": LABELLED}))
    bench = Workbench(page, chart=chart_repository.add(gateway(files={"templates/settings.yaml": LABELLED})))
    bench.field("Compare with").select_option("upgrade")
    bench.field("Installed version").click()
    page.get_by_role("option", name="0.9.0").click()
    expect(bench.findings.first).to_contain_text("immutable-field")
    expect(bench.line("helm.sh/chart")).to_have_count(0)
    bench.field("Show 2 lines of noise").check()
    expect(bench.line("helm.sh/chart")).to_have_count(2)


def test_a_removed_line_leads_to_the_value_that_switched_it_off(page, chart_repository):
    template = "{{- if not .Values.bare }}\n" + LABELLED + "{{- end }}\n"
    bench = Workbench(page, chart=chart_repository.add(gateway(files={"templates/settings.yaml": template})))
    bench.paste("replicas: 2\nbare: true\n")
    bench.settle()
    bench.line("name: settings").click()
    expect(bench.inspector).to_contain_text("Switched off by")
    expect(bench.editor.locator(".cm-linked")).to_have_text("bare: true")
    bench.editor.get_by_text("bare").click()
    expect(bench.inspector).to_contain_text("bare switches off 1 object")
