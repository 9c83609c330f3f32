from tests.web.samples import ARCHIVE, check_of


def ask(stack, question, check=None, **arguments):
    body = {"check": check or check_of("text: mine\n"), **arguments}
    response = stack.http.post(f"/api/v1/explore/{question}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_a_rendered_line_leads_to_its_template_and_value(stack):
    [manifest] = ask(stack, "rendered")["manifests"]
    line = manifest["text"].split("\n").index('  text: "mine"') + 1
    origin = ask(stack, "line-origin", object=manifest["object"], line=line)
    assert (origin["templates"][0]["file"], origin["templates"][0]["line"]) == ("chart/templates/note.yaml", 10)
    assert [value["path"] for value in origin["values"]] == [["text"]]


def test_a_value_leads_to_its_rendered_lines(stack):
    reach = ask(stack, "value-reach", file="values.yaml", line=1)
    assert [line["file"] for line in reach["lines"]] == ["rendered/ConfigMap/note"]


def test_the_values_come_merged_and_as_a_plain_file(stack):
    assert {tuple(value["path"]): value["value"] for value in ask(stack, "merged-values")}[("text",)] == "mine"
    assert "mine" in ask(stack, "plain-values")


def test_a_charts_keys_and_versions_are_listed(stack):
    check = check_of(chart=stack.upload(ARCHIVE))
    assert ["text"] in [key["path"] for key in ask(stack, "chart-contents", check)["keys"]]
    assert ask(stack, "chart-versions", check) == ["1.0.0"]


def test_a_question_about_an_unknown_chart_is_a_bad_request(stack):
    response = stack.http.post("/api/v1/explore/rendered", json={"check": check_of(chart="upload:" + "0" * 32)})
    assert response.status_code == 400
    assert "upload" in response.json()["detail"]


def test_a_search_says_when_the_operator_has_turned_it_off(stack):
    response = stack.http.get("/api/v1/charts", params={"search": "redis"})
    assert response.status_code == 400
    assert "PLAYGROUND_ARTIFACT_HUB_URL" in response.json()["detail"]
