// A proven fix: what it changes, and the button that applies it.
import { openChartFile } from "../editor/chart-files.js";
import { isCurrent } from "../state/checks.js";
import { edited, setText, textOf } from "../state/files.js";
import { undoably, workspace } from "../state/workspace.js";
import { button, byId, h, icon, lazyDetails, prose } from "../ui/dom.js";
import { orToast, toast } from "../ui/toast.js";
import { download } from "../ui/transfer.js";
import { count } from "../ui/words.js";
import { codeLine } from "./lines.js";

const KINDS = { "+": "added", "-": "removed", " ": "same" };

export function fixCard(fix, rank, { rule, ambiguous }) {
  const label = ambiguous ? `Choice ${rank + 1}` : rank ? "Also proven" : "Proven fix";
  const summary = h("summary", h("span.badge.clean", icon("check"), label), h("span", prose(fix.title)));
  return lazyDetails("details.fix", summary, () => body(fix, rule), rank === 0 || ambiguous);
}

function body(fix, rule) {
  const save = () => download(fix.patch, `${rule}.patch`);
  const effects = h("summary", `Changes ${count(fix.effects.length, "object")}`);
  return [
    patchLines(fix.patch),
    fix.uncovers.length > 0 && h("p.small", h("strong", "Then there is more: "), prose(fix.uncovers.join(" "))),
    h(
      "footer",
      button(
        ".button.primary.small.apply",
        orToast(() => apply(fix)),
        "Apply fix",
      ),
      fix.target === "chart" && button(".button.small", save, icon("download"), "Download the patch"),
      fix.effects.length > 0 && lazyDetails("details.aside", effects, () => fix.effects.map(effectLines)),
    ),
  ];
}

/** A git diff, with one line of context. */
function patchLines(patch) {
  return patch
    .split(/^(?:diff --git .*\n)?(?=--- a\/.*\n\+\+\+ b\/)/m)
    .filter(Boolean)
    .map((file) => {
      const [header, ...hunks] = file.split(/^(?=@@ )/m);
      const name = /^\+\+\+ (?:b\/)?(.*)/m.exec(header)[1];
      return h(
        "div.lines",
        h("p.file", name),
        hunks
          .flatMap(numbered)
          .filter(isNearChange)
          .map((line) => codeLine(line)),
      );
    });
}

function numbered(hunk) {
  const [header, ...lines] = hunk.split(/\r?\n/);
  let [before, after] = /-(\d+)\S* \+(\d+)/.exec(header).slice(1).map(Number);
  return lines
    .filter((line) => KINDS[line[0]])
    .map((line) => ({
      kind: KINDS[line[0]],
      text: line.slice(1),
      before: line[0] === "+" ? null : before++,
      after: line[0] === "-" ? null : after++,
    }));
}

const isNearChange = (_, index, lines) =>
  lines.slice(Math.max(index - 1, 0), index + 2).some(({ kind }) => kind !== "same");

function effectLines({ object, change, hunks }) {
  const lines = hunks.flatMap((hunk) => hunk.lines.filter(isNearChange));
  return h(
    "div.lines",
    h("p.file", `${object}, ${change}`),
    lines.map((line) => codeLine(line)),
  );
}

async function apply({ edits, title }) {
  if (!isCurrent()) return toast("The input has changed since this fix was proved. Wait for the new check.");
  const before = workspace.now;
  const changes = [];
  for (const [name, own] of Map.groupBy(edits, (edit) => edit.file)) {
    const tab = name.startsWith("chart/") ? await openChartFile(name) : { group: "inputs", name };
    changes.push([tab, own]);
  }
  if (workspace.now.request !== before.request) return;
  const change = () => {
    workspace.set({ tab: changes[0][0] }); // first, so that the editor shows the change as it is made
    for (const [tab, own] of changes) setText(tab, edited(textOf(tab) ?? "", own));
  };
  undoably(`Applied: ${title}`, change, before);
  byId("verdict").focus({ preventScroll: true });
}
