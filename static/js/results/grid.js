// Where does it work? The verdict for each deployer on each Kubernetes version.
import { events } from "../api.js";
import { bodyOf } from "../state/uploads.js";
import { isBlank, setRequest, workspace } from "../state/workspace.js";
import { badge, button, byId, fill, h, icon, plain, prose } from "../ui/dom.js";
import { DEPLOYERS } from "../ui/words.js";

const VERDICTS = { error: "Refused", warning: "Warning", unchecked: "Not checked", clean: "Works" };
const status = h("p.muted", { role: "status" });
const again = button(".button.small.push", run, "Run again");
let controller, ranFor, onChosen;

/** The grid varies the rest. */
const subject = ({ request, uploads }) =>
  JSON.stringify([uploads, { ...request, deployer: undefined, kube_version: undefined, helm_version: undefined }]);

export function startGrid(onCellChosen) {
  onChosen = onCellChosen;
  workspace.watch(() => {
    if (!ranFor || ranFor === subject(workspace.now)) return;
    controller.abort();
    ranFor = null;
    byId("grid").classList.add("outdated");
    status.textContent = "The input has changed since this grid was filled.";
  }, "request");
}

export function showGrid() {
  if (isBlank(workspace.now)) fill(byId("grid"), h("p.blank", "There is nothing to check yet."));
  else if (ranFor !== subject(workspace.now)) run();
}

async function run() {
  controller?.abort();
  const { signal } = (controller = new AbortController());
  const [frame, legend, cells, reasons] = [h("div.table-frame", { hidden: true }), h("ol.reasons"), new Map(), []];
  let filled = 0;
  ranFor = subject(workspace.now);
  status.textContent = "Starting…";
  byId("grid").classList.remove("outdated");
  fill(byId("grid"), h("div.row", status, again), frame, key(), legend);
  try {
    for await (const [name, data] of events("grids", await bodyOf(workspace.now), signal)) {
      if (name === "grid") fill(frame, table(data, cells));
      if (name === "cell") filled++;
      for (const cell of name === "cell" ? [data] : data.cells) fill(cells.get(keyOf(cell)), verdict(cell, reasons));
      frame.hidden = false;
      fill(
        legend,
        reasons.map((reason) => h("li", prose(reason))),
      );
      status.textContent =
        name === "done"
          ? "Choose a cell to see its findings."
          : `Checked ${filled} of ${cells.size}. It goes on while you look elsewhere.`;
    }
  } catch (error) {
    if (signal.aborted) return;
    ranFor = null;
    fill(status, prose(error.message));
  }
}

/** On a phone the cells have room only for their icons. */
const key = () =>
  h(
    "p.row.key",
    Object.entries(VERDICTS).map(([tone, label]) => badge(tone, label)),
  );

const keyOf = ({ deployer, kube_version }) => `${deployer} ${kube_version}`;

function table({ deployers, kube_versions }, cells) {
  const cell = (deployer, kube_version) => {
    const element = h("td", h("span.muted", icon("waiting"), h("span.visually-hidden", "Waiting")));
    cells.set(keyOf({ deployer, kube_version }), element);
    return element;
  };
  const row = (deployer) =>
    h(
      "tr",
      h("th", { scope: "row" }, DEPLOYERS[deployer]),
      kube_versions.map((version) => cell(deployer, version)),
    );
  const heads = ["Kubernetes", ...kube_versions].map((text) => h("th", { scope: "col" }, text));
  return h("table", h("thead", h("tr", heads)), h("tbody", deployers.map(row)));
}

function verdict({ deployer, kube_version, verdict: tone, message }, reasons) {
  if (message && !reasons.includes(message)) reasons.push(message);
  const onclick = () => {
    setRequest({ deployer, kube_version, helm_version: undefined });
    onChosen();
  };
  const number = message && h("sup", String(reasons.indexOf(message) + 1));
  return h(
    `button.badge.${tone}`,
    { type: "button", title: plain(message), onclick },
    icon(tone),
    h("span", VERDICTS[tone]),
    number,
  );
}
