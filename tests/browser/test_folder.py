from playwright.sync_api import expect

from tests.browser.workbench import Workbench
from tests.support.browser import SMALL_PHONE, assert_accessible, assert_fits
from tests.support.folders import NOTE, PUBLIC, helm_release, terraform, write

FILES = NOTE | {
    "apps/till.yaml": helm_release("till", PUBLIC),
    "infra/main.tf": terraform("depot", 'values = [file("depot.yaml")]'),
    "infra/depot.yaml": "text: marmalade\n",
    "infra/outside.tf": terraform("outside", chart="../../charts/note"),
    "notes.txt": "never sent",
}


def rows(page):
    return page.locator("#folder-releases button")


def test_a_dropped_folder_lists_its_releases_and_each_opens_with_its_own_files(page, tmp_path):
    write(tmp_path / "shop", FILES)
    bench, sent = Workbench(page), []
    page.on("request", lambda each: sent.append(each.post_data_json) if "/folders" in each.url else None)
    bench.settle()
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "shop")], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 400, "data": data})

    totals = "shop has 3 releases: 1 with errors, 1 not fully checked, 1 with no problems."
    expect(page.locator("#folder-status")).to_have_text(totals)
    expect(rows(page)).to_contain_text(["HelmRelease/till", "is not in the folder", "helm_release.depot"])
    assert "notes.txt" in sent[-1]["folder"]["paths"] and "notes.txt" not in sent[-1]["folder"]["contents"]
    assert_accessible(page)

    rows(page).first.click()
    expect(page.locator("#files [role=tab]")).to_have_text(["apps/till.yaml", "Cluster"], use_inner_text=True)
    bench.expect_verdict("1 error")
    bench.button("Apply fix").first.click()
    bench.expect_verdict("No problems found")
    with page.expect_request("**/previews*") as preview:
        bench.button("Share").click()
    assert [each["name"] for each in preview.value.post_data_json["check"]["inputs"]] == ["apps/till.yaml"]
    page.keyboard.press("Escape")

    page.set_viewport_size(SMALL_PHONE)
    for row, text in (rows(page).last, "helm_release"), (rows(page).first, '"true"'):  # the edit was kept
        bench.button("All releases").click()
        assert_fits(page)
        row.click()
        expect(bench.editor).to_contain_text(text)


def test_a_git_url_is_checked_and_its_chart_keeps_its_address(page, git_repository):
    commit = git_repository.commit({"": {name: text.encode() for name, text in FILES.items()}})
    bench = Workbench(page)
    bench.button("Folder").click()
    bench.enter("Git URL", f"{git_repository.url}.git//nowhere")
    expect(page.locator("#folder-problem")).to_have_text("The repository has no folder 'nowhere'.")
    bench.enter("Git URL", f"{git_repository.url}.git//apps")
    expect(page.locator("#folder-status")).to_contain_text("has 1 release: 1 with errors.")
    rows(page).first.click()
    expect(bench.field("Chart")).to_have_value(f"git+{git_repository.url}.git//charts/note?ref={commit}")
    bench.expect_verdict("1 error")
