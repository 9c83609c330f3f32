// What a preview has masked, and what it could not, each with the click that changes it.
import { button, h, icon, lazyDetails, prose } from "../ui/dom.js";
import { count } from "../ui/words.js";

const UNKNOWN = "it is not known to be harmless";
const BY_HAND = "you masked it";

/** The server tells only where each text is, in code points, in the check that it was sent. */
export function withOriginals(maskedTexts, check) {
  const body = { ...check, stand_ins: Object.entries(check.stand_ins) };
  const characters = new Map();
  return maskedTexts.map((each) => {
    const text = each.path.reduce((node, step) => node[step], body);
    if (!characters.has(text)) characters.set(text, [...text]);
    return { ...each, original: characters.get(text).slice(each.start, each.end).join("") };
  });
}

export const chip = (action, text, onclick, ...after) =>
  button(".button.small.chip", onclick, h("span.visually-hidden", `${action} `), h("span.mono", text), after);

export function neededWords(needed, mask) {
  const words = [...new Set(needed.map(({ word }) => word))];
  return (
    words.length > 0 &&
    h(
      "div.notice.warning.stack",
      h(
        "p",
        icon("warning"),
        " The findings depend on these words, so they are not masked. Click one to mask it anyway.",
      ),
      h(
        "div.row",
        words.map((word) => chip("Mask", word, () => mask(word))),
      ),
    )
  );
}

export function unknownWords(texts, keep) {
  const words = texts.filter(({ reason }) => reason === UNKNOWN);
  return (
    words.length > 0 &&
    h(
      "div.notice.clean.stack",
      h("p", `${count(words.length, "unfamiliar word is", "unfamiliar words are")} masked. Click one to keep it.`),
      h(
        "div.row.masked-words",
        words.map(({ original }) => chip("Keep", original, () => keep(original))),
      ),
    )
  );
}

/** They stay off the screen until they are asked for. */
export function secrets(texts, keep) {
  const found = texts.filter(({ reason }) => reason !== UNKNOWN && reason !== BY_HAND);
  if (!found.length) return h("p.notice.neutral", "We found no secret to mask.");
  const item = ({ original, reason }) =>
    h(
      "li",
      chip("Keep", original, () => keep(original)),
      h("span.muted", "Why: ", prose(reason)),
    );
  return lazyDetails(
    "details.notice.clean",
    h("summary", `${count(found.length, "secret is", "secrets are")} masked`),
    () => [h("p", "Click one that is no secret to keep it."), h("ul.masked-secrets", found.map(item))],
  );
}
