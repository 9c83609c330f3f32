export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

/** `h("p.muted", {title}, ...children)`. Strings become text nodes, `on…` listeners; empty children are skipped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(rest));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));

export const button = (classes, onclick, ...children) => h(`button${classes}`, { type: "button", onclick }, children);

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `${byId("content").dataset.icons}#${name}`);
  svg.append(use);
  return svg;
}

export const iconButton = (name, label, onclick) =>
  h("button.button.quiet.small.square", { type: "button", "aria-label": label, title: label, onclick }, icon(name));

export const badge = (tone, text) => h(`span.badge.${tone}`, icon(tone), text);

/** The server's sentences mark code with backticks. */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

export const plain = (text) => text.replace(/`([^`]+)`/g, "$1");

/** A disclosure whose content is built when it first opens. */
export function lazyDetails(selector, summary, build, open = false) {
  const details = h(selector, summary);
  details.unfold = () => {
    if (details.children.length === 1) details.append(...present([build()]));
    if (!details.open) details.open = true;
  };
  details.addEventListener("toggle", () => details.open && details.unfold());
  if (open) details.unfold();
  return details;
}

export function debounced(action, milliseconds) {
  let timer;
  return (...parameters) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...parameters);
  };
}
