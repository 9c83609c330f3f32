// Sharing: the user reads a preview, and exactly that preview is published.
import { call } from "../api.js";
import { result } from "../state/checks.js";
import { narrowedTo } from "../state/releases.js";
import { bodyOf } from "../state/uploads.js";
import { isBlank, workspace } from "../state/workspace.js";
import { button, byId, debounced, fill, h, icon, plain, prose } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { copy } from "../ui/transfer.js";
import { keepDeleteToken, linkActions } from "./links.js";
import { chip, neededWords, unknownWords, withOriginals } from "./masked.js";
import { startOutliving } from "./outliving.js";
import { preview } from "./preview.js";

const TYPING_PAUSE_MS = 600;

let masks = [];
let keeps = [];
let findings = [];
let isPublishing = false;
let controller, shown; // `shown` is the preview on the screen, with the texts that it was asked to `mask`

export function startSharing() {
  startOutliving();
  byId("share").onclick = open;
  byId("publish").onclick = publish;
  for (const id of ["publish-chart", "minimise", "minimise-finding"]) byId(id).onchange = refresh;
  byId("mask").oninput = debounced(() => isDraftOpen() && isOutdated() && refresh(), TYPING_PAUSE_MS);
  byId("mask-form").onsubmit = (event) => {
    event.preventDefault();
    const texts = allMasks();
    byId("mask").value = "";
    choose(texts, keeps);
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
  findings = result.now.report?.findings ?? [];
  fill(
    byId("minimise-finding"),
    findings.map(({ message }, index) => h("option", { value: index }, plain(message))),
  );
  byId("minimise-choice").hidden = !findings.length;
  byId("minimise").checked = byId("publish-chart").checked = false;
  byId("publish-chart-choice").hidden = true;
  for (const id of ["share-preview", "share-words"]) fill(byId(id));
  showPage("draft");
  byId("share-dialog").append(byId("toast")); // the page behind a dialog is inert
  byId("share-dialog").showModal();
  choose(masks, []);
}

function showPage(name) {
  byId("share-draft").hidden = byId("publish").parentElement.hidden = name !== "draft";
  byId("share-done").hidden = name === "draft";
}

const isDraftOpen = () => byId("share-dialog").open && !byId("share-draft").hidden && !isPublishing;

/** What is still in the box counts too. */
const allMasks = () => [...new Set([...masks, byId("mask").value.trim()])].filter(Boolean);

const isOutdated = () => JSON.stringify(shown?.mask) !== JSON.stringify(allMasks());

const without = (texts, text) => texts.filter((other) => other !== text);
const mask = (text) => choose([...masks, text], without(keeps, text));
const keep = (text) => choose(masks, [...keeps, text]);

function choose(toMask, toKeep) {
  [masks, keeps] = [toMask, toKeep].map((texts) => [...new Set(texts)]);
  const hadFocus = byId("share-dialog").querySelector(".chip:focus");
  const row = (label, texts, action, undo) =>
    texts.length > 0 &&
    h(
      "div.row",
      h("span.muted", label),
      texts.map((text) => chip(action, text, () => undo(text), icon("close"))),
    );
  fill(
    byId("masks"),
    row("You masked", masks, "Stop masking", (text) => choose(without(masks, text), keeps)),
    row("You kept", keeps, "Stop keeping", (text) => choose(masks, without(keeps, text))),
  );
  if (hadFocus) byId("masks").focus({ preventScroll: true }); // the chip is about to go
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

const refresh = () => busy("Masking and checking again…", showPreview);

async function showPreview(signal) {
  const json = {
    check: narrowedTo(await bodyOf(workspace.now), result.now.release),
    mask: allMasks(),
    keep: keeps,
    publish_chart: byId("publish-chart").checked,
    minimise: byId("minimise").checked ? identity(findings[byId("minimise-finding").value]) : null,
  };
  const { id, link, masked_texts } = await call("previews", { json, signal });
  const texts = withOriginals(masked_texts, json.check);
  shown = { id, mask: json.mask, warnings: JSON.stringify([link.needed, link.same_findings]) };
  byId("publish-chart-choice").hidden = !link.private_chart;
  fill(byId("share-words"), neededWords(link.needed, mask), unknownWords(texts, keep));
  fill(byId("share-preview"), preview(link, texts, keep));
}

const identity = ({ rule, locations, values }) => ({ rule, values, locations: locations.slice(0, 1) });

async function publish() {
  isPublishing = true;
  await busy("Publishing…", async (signal) => {
    const { warnings } = shown;
    while (isOutdated()) await showPreview(signal);
    if (shown.warnings !== warnings)
      return toast("Your last mask changed the warnings. Read them, then create the link.");
    // This is not aborted with the dialog: a link that was made must get its delete token.
    const { id, delete_token } = await call("links", { json: { preview: shown.id } });
    keepDeleteToken(id, delete_token);
    showLink(await call(`links/${id}`));
  });
  isPublishing = false;
}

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
