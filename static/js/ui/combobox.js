import { fill, h, prose } from "./dom.js";

const MOST_SHOWN = 200;

/**
 * Suggestions under a text field. `suggest(typed)` gives `{value, label, detail}`s; `typed` is empty until the user
 * types, so that a filled field still offers everything. A choice sets the field and fires its `change`.
 */
export function combobox(input, suggest) {
  const list = h("div", { id: `${input.id}-options`, role: "listbox", "aria-label": "Suggestions", tabindex: -1 });
  const remark = h("p.muted.small", { role: "status" });
  const popup = h("div.popup", { hidden: true, onmousedown: (event) => event.preventDefault() }, list, remark);
  let asked = 0;

  const active = () => list.querySelector("[aria-selected=true]");

  function show(options, message = "") {
    const more = options.length > MOST_SHOWN ? `Type to narrow these ${options.length} down.` : "";
    fill(list, options.slice(0, MOST_SHOWN).map(option));
    fill(remark, prose(message || more));
    list.hidden = !options.length;
    popup.hidden = !options.length && !message;
    input.ariaExpanded = options.length > 0;
    input.removeAttribute("aria-activedescendant");
  }

  function option({ value, label = value, detail }, index) {
    const attributes = { id: `${list.id}-${index}`, role: "option", onclick: () => choose(value) };
    return h("div", attributes, label, detail && h("small", detail));
  }

  function close() {
    asked++;
    show([]);
  }

  function choose(value) {
    input.value = value;
    close();
    input.dispatchEvent(new Event("change"));
  }

  async function open(typed) {
    const mine = ++asked;
    const isWanted = () => mine === asked;
    try {
      const options = await suggest(typed.trim(), isWanted);
      if (isWanted()) show(options);
    } catch (error) {
      if (isWanted()) show([], error.message);
    }
  }

  function move(step) {
    const options = [...list.children];
    const next = active()
      ? options.at((options.indexOf(active()) + step) % options.length)
      : options.at(step > 0 ? 0 : -1);
    active()?.removeAttribute("aria-selected");
    next.ariaSelected = true;
    next.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", next.id);
  }

  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && list.children.length) move(step);
    else if (step) open("");
    else if (event.key === "Enter" && active()) active().click();
    else if (event.key === "Enter") choose(input.value);
    else if (event.key === "Escape" && !popup.hidden && !input.closest("dialog")) close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("input", () => open(input.value));
  input.addEventListener("click", () => popup.hidden && open(""));
  input.addEventListener("blur", close);
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", autocomplete: "off", spellcheck: false });
  input.setAttribute("aria-controls", list.id);
  input.parentElement.append(popup);
  close();
  return { open };
}
