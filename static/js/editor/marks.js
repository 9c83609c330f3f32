// Findings as underlines, and the lines that a rendered line is linked to.
import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { h, plain, prose } from "../ui/dom.js";

/** A place's columns count code points; the editor counts UTF-16 units. */
function offset(doc, number, column) {
  const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
  return line.from + [...line.text].slice(0, column - 1).join("").length;
}

export function rangeOf(doc, { line, end_line = line, column = 1, end_column = 1 }) {
  const [from, to] = [offset(doc, line, column), offset(doc, end_line, end_column)];
  return { from, to: to > from ? to : doc.lineAt(from).to };
}

export function underlines(state, file, findings, showFix) {
  const diagnostics = findings.flatMap((finding, index) => {
    const places = finding.locations.filter((place) => place.file === file);
    const actions = finding.fixes.map((fix, rank) => ({
      name: `${plain(fix.title)}…`,
      apply: () => showFix(index, rank),
    }));
    return places.map((place) => ({
      ...rangeOf(state.doc, place),
      severity: finding.severity,
      message: plain(finding.message),
      renderMessage: () => h("span", prose(finding.message)),
      actions,
    }));
  });
  return setDiagnostics(state, diagnostics);
}

export const linkLines = StateEffect.define();
const LINKED = Decoration.line({ class: "cm-linked" });

export const linkedLines = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const numbers = effects.findLast((effect) => effect.is(linkLines))?.value;
    if (!numbers) return docChanged ? Decoration.none : marks;
    const lines = numbers.filter((number) => number <= newDoc.lines).map((number) => newDoc.line(number));
    return Decoration.set(
      lines.map((line) => LINKED.range(line.from)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});
