// Sharing: the user reads a preview, and exactly that preview is published.
import { call } from "../api.js";
import { result } from "../state/checks.js";
import { bodyOf } from "../state/uploads.js";
import { isBlank, workspace } from "../state/workspace.js";
import { button, byId, fill, h, icon, plain, prose } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { copy } from "../ui/transfer.js";
import { keepDeleteToken, linkActions } from "./links.js";
import { preview } from "./preview.js";

let masks = [];
let controller, previewId;

export function startSharing() {
  byId("share").onclick = open;
  byId("publish").onclick = publish;
  for (const id of ["publish-chart", "minimise", "minimise-finding"]) byId(id).onchange = refresh;
  byId("mask-form").onsubmit = (event) => {
    event.preventDefault();
    setMasks([...new Set([...masks, byId("mask").value])]);
    byId("mask").value = "";
  };
  byId("share-dialog").addEventListener("close", () => {
    controller?.abort();
    byId("content").append(byId("toast"));
  });
  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    if (!selection.isCollapsed && byId("share-preview").contains(selection.anchorNode))
      byId("mask").value = selection.toString().trim();
  });
}

function open() {
  if (isBlank(workspace.now)) return toast("There is nothing to share yet.");
  const findings = result.now.report?.findings ?? [];
  fill(
    byId("minimise-finding"),
    findings.map(({ message }, index) => h("option", { value: index }, plain(message))),
  );
  byId("minimise-choice").hidden = !findings.length;
  byId("minimise").checked = byId("publish-chart").checked = false;
  byId("publish-chart-choice").hidden = true;
  fill(byId("share-preview"));
  showPage("draft");
  byId("share-dialog").append(byId("toast")); // the page behind a dialog is inert
  byId("share-dialog").showModal();
  refresh();
}

function showPage(name) {
  byId("share-draft").hidden = byId("publish").parentElement.hidden = name !== "draft";
  byId("share-done").hidden = name === "draft";
}

function setMasks(texts) {
  masks = texts;
  const chip = (text) =>
    button(
      ".button.small",
      () => setMasks(masks.filter((other) => other !== text)),
      h("span.visually-hidden", "Stop masking "),
      h("span.mono", text),
      icon("close"),
    );
  fill(byId("masks"), masks.map(chip));
  refresh();
}

/** Nothing can be published while `work` runs, or after it has failed. */
async function busy(doing, work) {
  controller?.abort();
  const { signal } = (controller = new AbortController());
  byId("publish").disabled = byId("share-preview").ariaBusy = true;
  fill(byId("share-status"), icon("working"), ` ${doing}`);
  try {
    await work(signal);
    byId("publish").disabled = byId("share-preview").ariaBusy = false;
    fill(byId("share-status"));
  } catch (error) {
    if (!signal.aborted)
      fill(
        byId("share-status"),
        h("span.errorlist", prose(error.message)),
        " ",
        button(".place", refresh, "Try again"),
      );
  }
}

const refresh = () =>
  busy("Masking secrets and checking again…", async (signal) => {
    const json = {
      check: await bodyOf(workspace.now),
      mask: masks,
      publish_chart: byId("publish-chart").checked,
      minimise: byId("minimise").checked ? Number(byId("minimise-finding").value) : null,
    };
    const { id, link } = await call("previews", { json, signal });
    previewId = id;
    byId("publish-chart-choice").hidden = !link.private_chart;
    fill(byId("share-preview"), preview(link));
  });

// It is not aborted with the dialog: a link that was made must get its delete token.
const publish = () =>
  busy("Publishing…", async () => {
    const { id, delete_token } = await call("links", { json: { preview: previewId } });
    keepDeleteToken(id, delete_token);
    showLink(await call(`links/${id}`));
  });

function showLink(link) {
  const address = h("input.mono", { readonly: true, value: link.url, "aria-label": "The link" });
  const deleted = () => {
    byId("share-dialog").close();
    toast("The link is deleted.");
  };
  fill(
    byId("share-done"),
    h("p.notice.clean", icon("clean"), " The link is ready. It keeps working when the chart's repository is gone."),
    h(
      "div.row",
      address,
      button(".button.primary", () => copy(link.url, "the link"), "Copy link"),
      h("a.button", { href: link.url, target: "_blank" }, "Open"),
    ),
    h("div.row", linkActions(link, deleted)),
    h("p.muted.small", "This browser can delete the link later, from the link's own page."),
  );
  showPage("done");
  address.focus();
  address.select();
}
