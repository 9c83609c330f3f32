// The page of a shared link: its banner and its anchors.
import { reveal, revealFinding } from "../results/views.js";
import { result } from "../state/checks.js";
import { undoably, workspace, workspaceOf } from "../state/workspace.js";
import { button, byId, fill } from "../ui/dom.js";
import { linkActions } from "./links.js";
import { keepOrigins } from "./outliving.js";

export function startFrozen(link) {
  const restore = () => undoably("Back to what was shared.", () => workspace.set(workspaceOf(link.rerun)));
  const draw = ({ frozen }) => {
    byId("link-frozen").hidden = !frozen;
    byId("link-copy").hidden = frozen;
    byId("link-state").textContent = frozen ? "Shared" : "Copy";
    fill(
      byId("link-actions"),
      frozen ? linkActions(link, () => location.assign("/")) : button(".button.small", restore, "Back to the original"),
    );
  };
  keepOrigins(link);
  result.watch(draw, "frozen");
  draw(result.now);
  addEventListener("hashchange", followAnchor);
  followAnchor();
}

function followAnchor() {
  const anchor = location.hash.slice(1);
  const { file, line } = Object.fromEntries(new URLSearchParams(anchor));
  if (/^finding-\d+$/.test(anchor)) revealFinding(Number(anchor.split("-")[1]) - 1);
  else if (file && /^\d+$/.test(line)) reveal({ file, line: Number(line) });
}
