// One line of YAML as elements: its numbers, its sign, and its text with changes and matches marked.
import { h } from "../ui/dom.js";

const SIGNS = { added: "+", removed: "−", same: "" };
const KEY = /^(\s*(?:- )*)([^\s#:"'{[][^\s:]*|"[^"]*"):(?=\s|$)/;
const LONGEST_SHOWN = 3000;
const DEEPEST_HANG = 18;
const MOST_MATCHES = 50;

export function codeLine(line, { query = "", numbers = ["before", "after"] } = {}) {
  const cells = numbers.map((side) => h("span.number", String(line[side] ?? "")));
  const noise = line.noise && h("span.tag", line.noise);
  const text = h("span.text", pieces(line, query), noise);
  // A wrapped line must not look like a key further out.
  text.style.setProperty("--hang", `${Math.min(line.text.search(/\S|$/) + 2, DEEPEST_HANG)}ch`);
  return h(`div.line.${line.kind}`, cells, h("span.sign", SIGNS[line.kind]), text);
}

function pieces({ text: whole, changed = [] }, query) {
  const text = whole.slice(0, LONGEST_SHOWN);
  const offset = (points) => [...text].slice(0, points).join("").length;
  const spans = [
    ...syntax(text),
    ...changed.map(([start, end]) => [offset(start), offset(end), "changed"]),
    ...matches(text, query),
  ];
  const cuts = [...new Set([0, text.length, ...spans.flatMap(([start, end]) => [start, end])])].sort((a, b) => a - b);
  const shown = cuts.slice(1).map((end, index) => {
    const classes = spans.filter((span) => span[0] <= cuts[index] && end <= span[1]).map((span) => span[2]);
    const piece = text.slice(cuts[index], end);
    return classes.length ? h(`span.${classes.join(".")}`, piece) : piece;
  });
  const hidden = whole.length - text.length;
  return [shown, hidden > 0 && h("span.tag", `${hidden.toLocaleString("en")} more characters`)];
}

function syntax(text) {
  if (/^\s*#/.test(text)) return [[0, text.length, "token-comment"]];
  const [, margin, key] = KEY.exec(text) ?? [];
  return key ? [[margin.length, margin.length + key.length, "token-key"]] : [];
}

function matches(text, query) {
  const lower = query && text.toLowerCase();
  const found = [];
  for (
    let at = query ? lower.indexOf(query) : -1;
    at >= 0 && found.length < MOST_MATCHES;
    at = lower.indexOf(query, at + query.length)
  ) {
    found.push([at, at + query.length, "match"]);
  }
  return found;
}
