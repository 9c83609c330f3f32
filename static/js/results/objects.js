// A list of foldable objects with search, shared by the diff and the manifests.
import { badge, debounced, fill, h, lazyDetails } from "../ui/dom.js";
import { SEVERITIES, count } from "../ui/words.js";
import { marksOf } from "./places.js";
import { sheet } from "./sheet.js";

const FEW_OBJECTS = 8;
const BUILT_AT_ONCE = 6;
const NONE = new Map();

const holds = (query) => (row) => [row.line, row.left].some((line) => line?.text.toLowerCase().includes(query));

/**
 * An object is `{name, rows(), summary, actions, numbers}`.
 * `handlers` are `onTrace(name, line, side)` and `onFinding`.
 */
export function objectList(container, search, foldAll, handlers) {
  const chosen = new Map(); // whether the user opened or closed an object
  let [objects, findings, marks, reached, footer] = [[], [], NONE, NONE, null];
  let [sections, matches, match] = [new Map(), [], -1];

  const query = () => search.value.trim().toLowerCase();
  const findingsOn = (name) => findings.filter((finding) => finding.objects.includes(name));
  const isFlagged = ({ name }) => marks.has(name) || findingsOn(name).some(({ severity }) => severity !== "info");

  function draw() {
    const wanted = query();
    [matches, match] = [wanted ? objects.flatMap((object) => matchesIn(object, wanted)) : [], -1];
    const matched = new Set(matches.map(([name]) => name));
    const shown = objects.filter(({ name }) => !wanted || matched.has(name) || name.toLowerCase().includes(wanted));
    const focused = [...sections].find(([, { details }]) => details.contains(document.activeElement))?.[0];
    sections = new Map(
      shown.map((object, at) => [object.name, section(object, wanted ? true : opensAtFirst(object, at))]),
    );
    const found = `${count(matches.length, "matching line")} in ${count(shown.length, "object")}. Enter goes to the next.`;
    fill(
      container,
      wanted && h("p.caption", { role: "status" }, found),
      [...sections.values()].map(({ details }) => details),
      !wanted && footer,
    );
    for (const { lines } of [...sections.values()].filter(({ lines }) => lines).slice(0, BUILT_AT_ONCE))
      lines.buildFirst();
    sections.get(focused)?.details.firstChild.focus({ preventScroll: true });
    foldAll.disabled = !sections.size;
    labelFoldAll();
  }

  const matchesIn = ({ name, rows }, wanted) =>
    rows().flatMap((row, index) => (holds(wanted)(row) ? [[name, index]] : []));

  function opensAtFirst(object, position) {
    const isDefinition = object.name.startsWith("CustomResourceDefinition/");
    const isEarly = objects.length <= FEW_OBJECTS || (position === 0 && !marks.size);
    return (
      chosen.get(object.name) ?? (marks.has(object.name) || reached.has(object.name) || (isEarly && !isDefinition))
    );
  }

  function section(object, isOpen) {
    const { name } = object;
    const own = { object };
    const view = {
      query: query(),
      numbers: object.numbers,
      marks: marks.get(name) ?? NONE,
      reached: reached.get(name) ?? NONE,
      onTrace: (line, side) => object.isTraceable !== false && handlers.onTrace(name, line, side),
      onFinding: handlers.onFinding,
    };
    const build = () => [object.actions?.(), (own.lines = sheet(name, object.rows(), view)).element];
    const summary = h(
      "summary",
      { onclick: () => chosen.set(name, !own.details.open) },
      title(name),
      badges(name),
      object.summary(),
    );
    own.details = lazyDetails("details.object", summary, build, isOpen);
    return own;
  }

  function badges(name) {
    const bySeverity = Map.groupBy(findingsOn(name), (finding) => finding.severity);
    return [...bySeverity].map(([severity, own]) =>
      badge(severity, count(own.length, SEVERITIES[severity].toLowerCase())),
    );
  }

  function open(name) {
    chosen.set(name, true);
    sections.get(name).details.unfold();
    return sections.get(name).lines;
  }

  const anyIsOpen = () => [...sections.values()].some(({ details }) => details.open);
  const labelFoldAll = () => (foldAll.textContent = anyIsOpen() ? "Fold all" : "Unfold all");

  container.addEventListener("toggle", labelFoldAll, true);
  foldAll.onclick = () => {
    const opens = !anyIsOpen();
    for (const [name, { details }] of sections) chosen.set(name, (details.open = opens));
  };
  search.oninput = debounced(draw, 120);
  search.onkeydown = ({ key, shiftKey }) => {
    if (key !== "Enter" || !matches.length) return;
    match = shiftKey ? (match > 0 ? match : matches.length) - 1 : (match + 1) % matches.length;
    const [name, index] = matches[match];
    open(name).select(index).scrollIntoView({ block: "center" });
  };

  return {
    show(given, givenFindings, givenFooter) {
      [findings, footer, marks] = [givenFindings, givenFooter, marksOf(givenFindings)];
      objects = given.toSorted((one, other) => isFlagged(other) - isFlagged(one));
      draw();
    },
    /** `lines` has a set of line numbers for each object. */
    highlight(lines) {
      if (!lines.size && !reached.size) return;
      reached = lines;
      draw();
    },
    /** Whether the line is in the list. */
    reveal(name, line) {
      const index =
        objects
          .find((object) => object.name === name)
          ?.rows()
          .findIndex((row) => row.line?.after === line) ?? -1;
      if (index < 0) return false;
      if (query()) {
        search.value = "";
        draw();
      }
      open(name).moveTo(index, "center");
      return true;
    },
  };
}

function title(name) {
  const cut = name.indexOf("/") + 1;
  return h("span.name", h("span.muted", name.slice(0, cut)), name.slice(cut));
}
