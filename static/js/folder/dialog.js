// The releases of a folder, each with its verdict. One at a time opens in the workbench.
import { LABELS, VERDICTS } from "../state/releases.js";
import { workspace } from "../state/workspace.js";
import { badge, byId, fill, h, prose } from "../ui/dom.js";
import { chooseFiles } from "../ui/transfer.js";
import { count } from "../ui/words.js";
import { checkFolder, folder, openRelease, releaseInView } from "./checking.js";
import { chosenFolder } from "./sources.js";

const TOTALS = {
  error: "with errors",
  warning: "with warnings",
  unchecked: "not fully checked",
  clean: "with no problems",
};

export function startFolder() {
  for (const opener of document.querySelectorAll("[data-opens-folder]")) opener.onclick = show;
  byId("choose-folder").onclick = () =>
    chooseFiles({ webkitdirectory: true }, (files) => checkFolder(chosenFolder(files)));
  byId("git-form").onsubmit = (event) => {
    event.preventDefault();
    const git_url = byId("git-url").value.trim();
    checkFolder({ name: git_url.replace(/\/\/[^/]*@/, "//"), git_url });
  };
  folder.watch(draw);
  workspace.watch(drawBanner, "id");
}

export function openFolder(source) {
  show();
  checkFolder(source);
}

function show() {
  if (!byId("folder-dialog").open) byId("folder-dialog").showModal();
  draw(folder.now);
}

function draw({ name, running, problem, releases }) {
  const rank = ({ verdict }) => (running ? 0 : VERDICTS.indexOf(verdict));
  const done = releases.filter(({ verdict }) => verdict).length;
  const progress = releases.length
    ? `Checked ${done} of ${count(releases.length, "release")}…`
    : "Looking for releases…";
  const status = running ? progress : releases.length && !problem ? totals(releases) : "";
  fill(byId("folder-status"), status && [h("strong", name), " ", status]);
  fill(byId("folder-problem"), problem && prose(problem));
  fill(byId("folder-releases"), releases.toSorted((one, other) => rank(one) - rank(other)).map(row));
  drawBanner();
}

function totals(releases) {
  const parts = VERDICTS.map((verdict) => [releases.filter((each) => each.verdict === verdict).length, verdict])
    .filter(([number]) => number)
    .map(([number, verdict]) => `${number} ${TOTALS[verdict]}`);
  return `has ${count(releases.length, "release")}: ${parts.join(", ")}.`;
}

function row(release) {
  const { name, verdict, chart, message, request } = release;
  const open = () =>
    openRelease(release).then(
      () => byId("folder-dialog").close(),
      (error) => folder.set({ problem: error.message }),
    );
  return h(
    "li",
    h(
      "button",
      { type: "button", disabled: !request, "aria-current": name === releaseInView() && "true", onclick: open },
      verdict ? badge(verdict, LABELS[verdict]) : h("span.badge", "Waiting"),
      h("span.mono", name),
      chart && h("span.muted", chart),
      message && h("span.message", prose(message)),
    ),
  );
}

function drawBanner() {
  const name = releaseInView();
  byId("from-folder").hidden = !name;
  byId("from-folder-name").textContent = name ?? "";
}
