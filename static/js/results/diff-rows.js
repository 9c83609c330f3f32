// Lays an object's hunks out as rows. The server has done the diffing.

const isChange = (line) => line.kind !== "same";
const firstOf = (lines, side) => lines.find((line) => line[side])?.[side] ?? 1;
const lastOf = (lines, side) => lines.findLast((line) => line[side])?.[side] ?? 0;

/** Hidden noise reads as the unchanged new line, and a hunk with nothing else in it goes. */
export function withoutNoise(hunks, marked) {
  const quiet = (line) => (line.noise ? { kind: "same", text: line.text, before: null, after: line.after } : line);
  return hunks
    .map(({ lines }) => ({ lines: lines.filter((line) => !line.noise || line.kind !== "removed").map(quiet) }))
    .filter(({ lines }) => lines.some((line) => isChange(line) || marked?.has(line.after)));
}

/** With `whole`, the object's every line, the stretches between hunks are filled in; else they are gaps to unfold. */
export function rowsOf(hunks, { split, whole, unfold }) {
  const rows = [];
  const lay = (lines) => (split ? paired(lines) : lines.map((line) => ({ line })));
  let [before, after] = [0, 0];
  const stretch = (end, endBefore) => {
    // Where the other side lays a stretch out differently, its lines have no numbers there.
    const isAligned = endBefore === undefined || endBefore - before === end - after;
    const same = (text, at) => ({
      kind: "same",
      text,
      before: isAligned ? before + at + 1 : null,
      after: after + at + 1,
    });
    if (whole) rows.push(lay(whole.slice(after, end).map(same)));
    else if (unfold && end > after) rows.push({ gap: Number.isFinite(end) ? end - after : 0, unfold });
  };
  for (const { lines } of hunks) {
    stretch(firstOf(lines, "after") - 1, firstOf(lines, "before") - 1);
    rows.push(lay(lines));
    [before, after] = [lastOf(lines, "before"), lastOf(lines, "after")];
  }
  if (whole || hasFullContext(hunks.at(-1))) stretch(Infinity);
  return rows.flat();
}

/** A hunk that ends with less context than the server gives has reached the object's end. */
const hasFullContext = ({ lines }) => !lines.slice(-3).some(isChange);

function paired(lines) {
  const rows = [];
  let unmatched = 0; // the first row of this run of changes that has no right side yet
  for (const line of lines) {
    if (line.kind === "removed") rows.push({ left: line, line: null });
    else if (line.kind === "added" && unmatched < rows.length) rows[unmatched++].line = line;
    else unmatched = rows.push({ left: line.kind === "same" ? line : null, line });
  }
  return rows;
}
