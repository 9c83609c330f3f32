import io
import tarfile

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import TYPO, Workbench, gateway
from tests.support.browser import PHONE
from tests.support.kustomizations import helm_release
from tests.support.repros import REFUSED_LABEL, refusing, request_for, shop

SECRET = "hunter2-Xq81"
VALUES = f"# password: {SECRET}\nimage: registry.example.com/project-nimbus\n{TYPO}"


def publish(bench):
    bench.button("Create the link").click()
    return bench.field("The link").input_value()


def share(bench, text=VALUES, verdict="Deploys, with 1 warning"):
    bench.paste(text)
    bench.expect_verdict(verdict)
    bench.button("Share").click()
    expect(bench.button("Create the link")).to_be_enabled()
    return bench.page.locator("#share-preview")


def test_a_reporter_previews_masks_and_shares_and_the_link_opens_without_a_check(bench, new_page):
    preview = share(bench)
    expect(preview).to_contain_text("1 secret is masked")
    expect(preview).not_to_contain_text(SECRET)
    bench.enter("Text to mask", "nimbus")
    expect(preview).not_to_contain_text("nimbus")
    url = publish(bench)

    page, asked = new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    visitor = Workbench(page, url)
    visitor.expect_verdict("Deploys, with 1 warning")
    visitor.tab("Manifests").click()
    expect(visitor.line("kind: Deployment", "#manifests")).to_be_visible()
    assert not [each for each in asked if "/checks" in each or "/explore" in each]
    assert SECRET not in page.content() and "nimbus" not in page.content()
    assert "gateway" in page.locator("meta[property='og:title']").get_attribute("content")
    expect(visitor.button("Delete link")).to_have_count(0)


def test_one_click_keeps_a_word_and_one_masks_it_again(bench, stack):
    preview = share(bench, f"# \U0001f680 zorblat and quuxly\n# secret: shop-tls\n{TYPO}")
    expect(preview).not_to_contain_text("zorblat")
    bench.button("Keep zorblat").click()
    expect(preview).to_contain_text("zorblat and redact")
    preview.get_by_text("1 secret is masked").click()
    bench.button("Keep shop-tls").click()
    expect(preview).to_contain_text("secret: shop-tls")
    bench.button("Stop keeping shop-tls").click()
    expect(preview).not_to_contain_text("shop-tls")
    page = stack.http.get(publish(bench)).text
    assert "zorblat" in page and "quuxly" not in page and "shop-tls" not in page


def test_text_in_the_mask_box_counts_without_a_second_click(bench, stack):
    share(bench, f"# for the dragon team\n{TYPO}")
    bench.field("Text to mask").fill("dragon")
    assert "dragon" not in stack.http.get(publish(bench)).text


def test_the_dialog_names_a_word_that_a_finding_needs(page, chart_repository):
    bench = Workbench(page, chart=chart_repository.add(gateway(files=refusing("team", "zorblat"))))
    preview = share(bench, "team: zorblat\n", "1 error")
    expect(bench.page.locator("#share-words")).to_contain_text("The findings depend on these words")
    expect(preview).to_contain_text("zorblat")
    bench.button("Mask zorblat").click()
    expect(preview).to_contain_text("Masking changed the findings")
    expect(preview).not_to_contain_text("zorblat")


@pytest.mark.parametrize(("is_scratch", "reloads"), [(False, False), (True, True)], ids=["public", "scratch"])
def test_a_visitors_copy_survives_the_links_deletion(page, stack, chart_repository, is_scratch, reloads):
    files = [{"name": f"chart/{name}", "text": text.decode()} for name, text in gateway().items()]
    check = (
        request_for(None, TYPO, chart_files=files) if is_scratch else request_for(chart_repository.add(gateway()), TYPO)
    )
    link = stack.share(check)
    visitor = Workbench(page, link["url"])
    visitor.button("Apply fix").first.click()
    visitor.expect_verdict("No problems found")
    stack.http.delete(f"/api/v1/links/{link['id']}", headers={"Authorization": f"Bearer {link['delete_token']}"})
    page.expected_errors.extend(["404", "400"])
    if reloads:
        page.reload()
        expect(page.locator("#link-gone")).to_be_visible()
    assert visitor.text().strip() == "replicas: 2"
    visitor.paste("replicas: 3\n")
    expect(visitor.line("replicas: 3")).to_be_visible()
    expect(visitor.field("Chart")).not_to_have_value("gateway (as shared)")


def test_on_a_phone_a_link_opens_at_its_verdict(bench, new_page):
    share(bench)
    visitor = Workbench(new_page(viewport=PHONE), publish(bench))
    visitor.expect_verdict("Deploys, with 1 warning")
    expect(visitor.editor.locator(".cm-lintRange-warning").first).to_be_attached()
    expect(visitor.verdict).to_be_in_viewport()


def test_a_visitor_fixes_a_copy_and_shares_it_again(bench, new_page, chart_repository):
    share(bench)
    url = publish(bench)
    chart_repository.routes.clear()
    visitor = Workbench(new_page(), url)
    visitor.button("Apply fix").first.click()
    visitor.expect_verdict("No problems found")
    visitor.button("Share").click()
    second = publish(visitor)
    visitor.page.keyboard.press("Escape")
    visitor.button("Back to the original").click()
    visitor.expect_verdict("Deploys, with 1 warning")
    Workbench(visitor.page, second).expect_verdict("No problems found")


def test_a_link_points_at_a_finding_or_a_line(bench):
    share(bench)
    url = publish(bench)
    visitor = Workbench(bench.page, url)
    visitor.findings.first.get_by_role("button", name="Copy link").click()
    bench.page.goto(visitor.copied())
    expect(visitor.findings.first.locator("> summary")).to_be_focused()
    bench.page.goto(f"{url}#file=rendered/Service/demo&line=2")
    expect(bench.page.locator("#manifests .selected")).to_contain_text("kind: Service")
    bench.page.goto(f"{url}#file=input&line=3")
    expect(visitor.editor.locator(".cm-linked")).to_have_text(TYPO)


def test_a_minimised_link_is_copied_downloaded_and_deleted(bench, stack):
    preview = share(bench)
    bench.page.get_by_role("checkbox", name="Minimise").check()
    expect(preview.locator("pre").first).to_have_text(TYPO)
    url = publish(bench)
    bench.button("Copy as Markdown").click()
    assert url in bench.copied()
    saved = bench.downloaded(bench.page.get_by_role("link", name="Download").click)
    with tarfile.open(fileobj=io.BytesIO(saved)) as archive:
        assert any(name.endswith("reproduce.sh") for name in archive.getnames())
    bench.page.once("dialog", lambda dialog: dialog.accept())
    bench.button("Delete link").click()
    expect(bench.page.locator("#toast")).to_contain_text("The link is deleted")
    assert stack.http.get(url).status_code == 404


def test_an_uploaded_chart_is_published_only_by_choice(page):
    bench = Workbench(page)
    bench.upload(gateway())
    preview = share(bench)
    expect(preview).not_to_contain_text("Rendered manifests")
    choice = page.get_by_role("checkbox", name="Publish the chart too")
    choice.check()
    expect(preview).to_contain_text("Rendered manifests")
    choice.uncheck()
    visitor = Workbench(page, publish(bench))
    visitor.expect_verdict("Deploys, with 1 warning")
    expect(page.locator("#link-banner")).to_contain_text("was left out")
    visitor.upload(gateway())
    expect(visitor.button("Apply fix").first).to_be_visible()


def test_a_remote_base_is_checked_shown_and_shared(page, new_page, git_repository, chart_repository):
    chart_repository.add(shop())
    source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: own}\n"
    chart = "chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: own}}}\n"
    text = f"{helm_release(REFUSED_LABEL, spec=chart)}---\n{source}spec: {{url: '{chart_repository.url}'}}\n"
    git_repository.commit({"zorblax": {"kustomization.yaml": b"resources: [it.yaml]\n", "it.yaml": text.encode()}})
    bench = Workbench(page)
    bench.button("New").click()
    share(bench, f"resources:\n  - {git_repository.url}//zorblax\n", "1 error")
    visitor = new_page()
    visitor.goto(publish(bench))
    for each in page, visitor:
        expect(each.locator(".places li", has_text="Remote base").first).to_contain_text("it.yaml:8")
    assert "zorblax" not in visitor.content()
