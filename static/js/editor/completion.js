// Completes the chart's keys: by indentation in YAML, and as a dotted path after `--set` or a set's `name`.
import { autocompletion } from "@codemirror/autocomplete";
import { chartContents } from "../state/explore.js";
import { CHART, currentTab } from "../state/files.js";
import { h } from "../ui/dom.js";

const DOTTED = /(?:--set[\w-]*[ =]["']?|\bname\s*=\s*")((?:[\w-]+\.)*)([\w-]*)$/;
const INDENTED = /^( *)([\w-]*)$/;
const VALUES_START = /<<-?\w+|^\s*```/;
const LONGEST_DEFAULT = 40;

async function chartKeys(context) {
  const line = context.state.doc.lineAt(context.pos);
  const before = line.text.slice(0, context.pos - line.from);
  const dotted = DOTTED.exec(before);
  const [, lead, word] = dotted ?? INDENTED.exec(before) ?? [];
  if (word === undefined || currentTab().group === CHART || !(word || context.explicit || dotted)) return null;
  const parent = dotted ? lead.split(".").slice(0, -1) : parentsOf(context.state.doc, line.number, lead.length);
  const { keys } = await chartContents().catch(() => ({ keys: [] }));
  const isChild = ({ path }) => path.length === parent.length + 1 && parent.every((step, at) => step === path[at]);
  const endsLine = !line.text.slice(before.length).trim();
  const options = keys.filter(isChild).map((key) => option(key, dotted, endsLine ? lead : null));
  return { from: context.pos - word.length, options, validFor: /^[\w-]*$/ };
}

/** The keys above a line, as far as the start of the values in a heredoc, a HelmRelease or an Application. */
function parentsOf(doc, number, indent) {
  const path = [];
  for (let above = number - 1; above > 0 && indent > 0; above--) {
    const { text } = doc.line(above);
    if (VALUES_START.test(text)) break;
    const [, margin, key] = /^( *(?:- )?)["']?([^\s#"':][^"':]*)["']?:(?:\s|$)/.exec(text) ?? [];
    if (!key || margin.length >= indent) continue;
    path.unshift(key);
    indent = margin.length;
  }
  const embedded = path[0] === "spec" ? path.findIndex((key) => /^values(Object)?$/.test(key)) : -1;
  return path.slice(embedded + 1);
}

function option({ path, default: value, description }, isDotted, margin) {
  const label = path.at(-1);
  const ending = margin === null ? "" : value ? ": " : `:\n${margin}  `;
  const isLong = value.length > LONGEST_DEFAULT;
  return {
    label,
    detail: isLong ? `${value.slice(0, LONGEST_DEFAULT)}…` : value,
    apply: isDotted ? label.replaceAll(".", "\\.") + (value ? "" : ".") : label + ending,
    info: description || isLong ? () => h("div", description, isLong && h("pre", value)) : undefined,
  };
}

export const completion = autocompletion({ override: [chartKeys], icons: false });
