import { yaml } from "@codemirror/lang-yaml";
import { StreamLanguage } from "@codemirror/language";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { EditorView } from "@codemirror/view";

const STRING = { regex: /"(?:[^\\"]|\\.)*"?/, token: "string" };
const NUMBER = { regex: /\d+(?:\.\d+)?\b/, token: "number" };
const LITERAL = { regex: /(?:true|false|null)\b/, token: "atom" };
const YAML_KEY = { regex: /[\w./-]+(?=:(?:\s|$))/, token: "propertyName" };
const COMMENT = { regex: /#.*/, token: "comment" };
const WORD = { regex: /[\w./-]+/, token: null };

const hcl = simpleMode({
  start: [
    { regex: /(?:#|\/\/).*/, token: "comment" },
    { regex: /\/\*/, token: "comment", next: "comment" },
    { regex: /<<-?\w+/, token: "keyword" },
    STRING,
    YAML_KEY, // in a heredoc
    { regex: /[\w-]+(?=\s*=(?![=>]))/, token: "propertyName" },
    LITERAL,
    NUMBER,
    { regex: /(?:for|in|if)\b|[a-z_]\w*(?=\(|(?:\s+"[^"]*")*\s*\{)/, token: "keyword" },
    WORD,
  ],
  comment: [
    { regex: /.*?\*\//, token: "comment", next: "start" },
    { regex: /.+/, token: "comment" },
  ],
  languageData: { commentTokens: { line: "#" } },
});

const template = simpleMode({
  start: [
    { regex: /\{\{-?\s*\/\*/, token: "comment", next: "comment" },
    { regex: /\{\{-?/, token: "keyword", next: "action" },
    COMMENT,
    YAML_KEY,
    WORD,
  ],
  action: [
    { regex: /-?\}\}/, token: "keyword", next: "start" },
    STRING,
    NUMBER,
    { regex: /[$.][\w.]*/, token: "atom" },
    { regex: /\w+/, token: "keyword" },
  ],
  comment: [
    { regex: /.*?\}\}/, token: "comment", next: "start" },
    { regex: /.+/, token: "comment" },
  ],
});

export const LANGUAGES = {
  yaml: yaml(),
  hcl: StreamLanguage.define(hcl),
  shell: StreamLanguage.define(shell),
  template: StreamLanguage.define(template),
  text: EditorView.lineWrapping,
};

/** Only for colour: the server decides how a paste is read. */
export function languageOf(name, text) {
  const start = text.slice(0, 4000);
  if (name.startsWith("chart/")) return name.includes("/templates/") ? "template" : "yaml";
  if (/\S[^]*^```\w*\s*$[^]*^```/m.test(start)) return "text";
  if (/\.tf(vars)?$/.test(name) || /^\s*(?:\w+(?: +"[^"\n]*")* +\{|(?:set|values) += )/m.test(start)) return "hcl";
  return /^\s*(?:\$ )?(?:helm |--set)/m.test(start) ? "shell" : "yaml";
}
