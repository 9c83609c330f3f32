// An object's rows. They are built a chunk at a time as they near the screen, so length costs nothing.
import { button, h, icon, plain, prose } from "../ui/dom.js";
import { SEVERITIES, count } from "../ui/words.js";
import { codeLine } from "./lines.js";

const CHUNK_ROWS = 60;
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, Home: -Infinity, End: Infinity };

/**
 * A row is `{line}`, `{left, line}` side by side, or `{gap, unfold}`. `view` has `query`, `numbers`, the object's
 * `marks` and `reached` lines, `onTrace(line, side)` and `onFinding(index)`.
 */
export function sheet(name, rows, view) {
  const chunks = Array.from({ length: Math.ceil(rows.length / CHUNK_ROWS) }, (_, number) => chunk(number));
  const label = `Lines of ${name}. The arrow keys move, and Enter shows what wrote a line.`;
  const element = h("div.lines.sheet", { tabindex: 0, role: "group", "aria-label": label, onkeydown, onclick }, chunks);
  let position = -1;

  function chunk(number) {
    const own = rows.slice(number * CHUNK_ROWS, (number + 1) * CHUNK_ROWS);
    const box = h("div.chunk", { oncontentvisibilityautostatechange: ({ skipped }) => skipped || box.build() });
    box.style.setProperty("--rows", own.length);
    box.build = () =>
      box.firstChild || box.append(...own.map((row, at) => rowElement(row, number * CHUNK_ROWS + at, view)));
    return box;
  }

  function rowAt(index) {
    const box = chunks[Math.floor(index / CHUNK_ROWS)];
    box.build();
    return box.children[index % CHUNK_ROWS];
  }

  function select(index) {
    document.querySelector(".sheet .selected")?.classList.remove("selected");
    position = index;
    rowAt(index).classList.add("selected");
    return rowAt(index);
  }

  function moveTo(index, block) {
    const row = select(index);
    row.tabIndex = -1;
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block });
  }

  function trace(index, isOnRemoved) {
    select(index);
    const { line, left } = rows[index];
    const own = isOnRemoved ? (left ?? line) : (line ?? left);
    if (own?.after) view.onTrace(own.after);
    else if (own?.before) view.onTrace(own.before, "before");
  }

  function onkeydown(event) {
    if (event.target.closest("button")) return;
    if (event.key in STEPS) moveTo(Math.min(Math.max(position + STEPS[event.key], 0), rows.length - 1), "nearest");
    else if (event.key === "Enter" && position >= 0) (rows[position].unfold ?? trace)(position);
    else return;
    event.preventDefault();
  }

  function onclick({ target }) {
    const row = target.closest("[data-row]");
    if (row && !target.closest("button, .note") && getSelection().isCollapsed)
      trace(Number(row.dataset.row), target.closest(".removed"));
  }

  function buildFirst() {
    chunks[0]?.build();
    chunks[0]?.classList.add("ready");
  }

  return { element, select, moveTo, buildFirst };
}

function rowElement({ line, left, gap, unfold }, index, view) {
  const attributes = { "data-row": index };
  if (unfold)
    return h("div", attributes, button(".gap", unfold, gap ? `Show ${count(gap, "unchanged line")}` : "Show the rest"));
  const marks = view.marks.get(line?.after) ?? [];
  const side = (own, number) => (own ? codeLine(own, { query: view.query, numbers: [number] }) : h("div.line.absent"));
  const own = left === undefined ? codeLine(line, view) : side(line, "after");
  if (view.reached.has(line?.after)) own.classList.add("reached");
  if (marks.length) mark(own, marks);
  const notes = marks.filter((each) => each.isLast).map((each) => note(each, view));
  return h("div", attributes, left === undefined ? own : h("div.pair", side(left, "before"), own), notes);
}

function mark(element, [{ finding, label }]) {
  element.classList.add("flagged", finding.severity);
  element.lastChild.append(h("span.flag", icon(finding.severity), plain(label) || SEVERITIES[finding.severity]));
}

function note({ finding, index }, view) {
  const show = button(".place", () => view.onFinding(index), finding.fixes.length ? "See the fix" : "See the finding");
  return h(`p.note.${finding.severity}`, prose(finding.message), " ", show);
}
