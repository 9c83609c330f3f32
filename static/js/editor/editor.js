// One editor, showing the workspace's current tab. Each tab keeps its own selection and undo history.
import { isolateHistory, redo, undo } from "@codemirror/commands";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView, placeholder } from "@codemirror/view";
import { result } from "../state/checks.js";
import { CHART, CLUSTER, currentTab, named, sameTab, setText, textOf } from "../state/files.js";
import { pasteIntoExample, pasteOverExample } from "../state/starts.js";
import { undoOffered, workspace } from "../state/workspace.js";
import { byId } from "../ui/dom.js";
import { extensions } from "./extensions.js";
import { LANGUAGES, languageOf } from "./languages.js";
import { linkLines, rangeOf, underlines } from "./marks.js";

const INVITATIONS = {
  inputs:
    "Paste values, Terraform, a helm command, a helmfile,\na Flux or Argo CD manifest, or a bug report.\n\nOr drop files, a folder or a chart archive here.",
  [CLUSTER]: "Paste your cluster's objects: CRDs, a Namespace,\npolicies, quotas, or what the chart looks up.",
};
const fromWorkspace = Annotation.define();
const language = new Compartment();
const states = new Map();
let view, shown, handlers;

const keyOf = ({ group, name }) => `${group}/${name}`;

/** `onCursor(tab, line)` follows the user's own moves; `onFix(finding, rank)` shows a fix. */
export function startEditor(given) {
  handlers = given;
  view = new EditorView({ parent: byId("editor"), extensions, dispatchTransactions });
  workspace.watch(followWorkspace);
  result.watch(underline, "report", "checked");
  addEventListener("keydown", undoFromAnywhere, true);
  followWorkspace();
}

/** Ctrl+Z takes back a fix or any other change that offers Undo, and reaches the editor wherever the focus is. */
function undoFromAnywhere(event) {
  const isUndoKey = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (!isUndoKey || event.target.closest("input:not([type=checkbox]), textarea, dialog")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.shiftKey) redo(view);
  else if (!undoOffered()) undo(view);
}

export const focusEditor = () => view.focus();

export function selectPlace(place) {
  const { from } = rangeOf(view.state.doc, place);
  const effects = [EditorView.scrollIntoView(from, { y: "center" }), linkLines.of([place.line])];
  view.dispatch({ selection: { anchor: from }, effects });
  view.focus();
}

export function linkPlaces(places) {
  const lines = places.filter((place) => place.file === shown.name).map((place) => place.line);
  view.dispatch({ effects: linkLines.of(lines) });
}

function dispatchTransactions(transactions) {
  view.update(transactions);
  const own = transactions.filter((transaction) => !transaction.annotation(fromWorkspace));
  const { doc, selection } = view.state;
  if (own.some((transaction) => transaction.docChanged)) typed(doc, own[0]);
  else if (own.some((transaction) => transaction.isUserEvent("select")) && selection.main.empty) {
    handlers.onCursor(shown, doc.lineAt(selection.main.head).number);
  }
}

/** The editor shows every line end as one character, but the file keeps its own kind. */
function typed(doc, transaction) {
  const [tab, lineEnd] = [shown, textOf(shown).includes("\r\n") ? "\r\n" : "\n"];
  const keep = () => setText(tab, doc.sliceString(0, doc.length, lineEnd));
  const isPaste = transaction.isUserEvent("input.paste");
  if (!workspace.now.example || tab.group !== "inputs") return keep();
  let [replacesAll, inserted] = [false, ""];
  transaction.changes.iterChanges((from, to, _from, _to, text) => {
    replacesAll ||= to > 0 && to - from >= transaction.startState.doc.length - 1;
    inserted = text.toString();
  });
  if (replacesAll) pasteOverExample(doc.toString());
  else if (isPaste) pasteIntoExample(inserted, keep);
  else keep();
}

function followWorkspace(_, before) {
  const tab = currentTab();
  const text = textOf(tab).replace(/\r\n?/g, "\n");
  const switched = !shown || !sameTab(tab, shown);
  if (switched) {
    if (shown) states.set(keyOf(shown), view.state);
    shown = tab;
    view.setState(states.get(keyOf(tab)) ?? newState(tab, text));
    // This scrolls the page too, which on a phone would pass over a shared link's result.
    const { head } = view.state.selection.main;
    if (head) view.dispatch({ effects: EditorView.scrollIntoView(head, { y: "center" }) });
    else view.scrollDOM.scrollTo(0, 0);
  }
  const old = view.state.doc.toString();
  if (old !== text && !undoTo(text)) {
    const changes = difference(old, text);
    const annotations = [fromWorkspace.of(true), isolateHistory.of("full")];
    view.dispatch({ changes, annotations });
    if (workspace.now.id === before?.id) showChange(changes);
  }
  const wanted = LANGUAGES[languageOf(tab.name, text)];
  if (language.get(view.state) !== wanted) view.dispatch({ effects: language.reconfigure(wanted) });
  if (switched) underline();
}

/** Where the editor's own history leads to this text, it is used, so that the next Ctrl+Z goes further back. */
function undoTo(text) {
  undo({ state: view.state, dispatch: (step) => step.newDoc.toString() === text && view.update([step]) });
  return view.state.doc.toString() === text;
}

/** Marks the changed lines and scrolls to them, without scrolling the page. */
function showChange({ from, insert }) {
  const { doc } = view.state;
  const start = from + insert.search(/\S|$/);
  const [first, last] = [start, Math.max(start, from + insert.trimEnd().length)].map((at) => doc.lineAt(at).number);
  const lines = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  view.dispatch({ effects: linkLines.of(lines.length < doc.lines - 1 ? lines : []) });
  const { top } = view.lineBlockAt(start);
  // Later, since a toast may yet take some of the editor's height.
  requestAnimationFrame(() => (view.scrollDOM.scrollTop = top - view.scrollDOM.clientHeight / 2));
}

function newState(tab, doc) {
  const label = EditorView.contentAttributes.of({ "aria-label": `Text of ${tab.name}`, tabindex: 0 });
  const hint = tab.group in INVITATIONS ? placeholder(INVITATIONS[tab.group]) : [];
  return EditorState.create({ doc, selection: { anchor: 0 }, extensions: [extensions, language.of([]), label, hint] });
}

function difference(old, text) {
  const shorter = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === text[start]) start++;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}

function underline() {
  const { report, checked } = result.now;
  const sent = named(checked?.request[shown.group], shown.name);
  const isNamesake = shown.group !== "inputs" && named(checked?.request.inputs, shown.name);
  const applies = report && !isNamesake && (sent ? sent.text === textOf(shown) : shown.group === CHART);
  view.dispatch(underlines(view.state, shown.name, applies ? report.findings : [], handlers.onFix));
}
