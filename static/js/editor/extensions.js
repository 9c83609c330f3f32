import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { HighlightStyle, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { completion } from "./completion.js";
import { linkedLines } from "./marks.js";

const colours = HighlightStyle.define([
  { tag: [tags.propertyName, tags.attributeName], class: "token-key" },
  { tag: [tags.string, tags.attributeValue], class: "token-string" },
  { tag: [tags.number, tags.atom, tags.labelName, tags.typeName], class: "token-literal" },
  { tag: [tags.keyword, tags.standard(tags.variableName)], class: "token-keyword" },
  { tag: [tags.comment, tags.meta], class: "token-comment" },
]);

export const extensions = [
  EditorView.cspNonce.of(document.currentScript.nonce),
  lintGutter(),
  lineNumbers(),
  highlightActiveLineGutter(),
  highlightSpecialChars({ addSpecialChars: /\u00a0/ }),
  history(),
  bracketMatching(),
  syntaxHighlighting(colours),
  completion,
  linkedLines,
  keymap.of([
    { key: "Mod-Enter", run: () => true }, // the page runs a check; the default would add a line
    { key: "Tab", run: acceptCompletion },
    indentWithTab,
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
    ...lintKeymap,
  ]),
];
