import { button, byId, fill, h, iconButton, prose } from "./dom.js";

const SECONDS_SHOWN = 5;
let timer;

/** Focus that would be lost with the toast goes to the verdict, from where the keys still work. */
export function dismissToast() {
  if (byId("toast").contains(document.activeElement)) {
    (byId("toast").closest("dialog") ?? byId("verdict")).focus({ preventScroll: true });
  }
  fill(byId("toast"));
}

/** One that offers an action stays until it is used or dismissed. */
export function toast(message, ...actions) {
  clearTimeout(timer);
  const buttons = actions
    .filter(Boolean)
    .map(({ label, run }) => button(".button.small", () => (dismissToast(), run()), label));
  fill(byId("toast"), h("div", h("p", prose(message)), buttons, iconButton("close", "Dismiss", dismissToast)));
  if (!buttons.length) timer = setTimeout(dismissToast, SECONDS_SHOWN * 1000);
}

/** Wraps a handler so that its failure is told. */
export const orToast =
  (handler) =>
  async (...parameters) => {
    try {
      await handler(...parameters);
    } catch (error) {
      if (error.name !== "AbortError") toast(error.message);
    }
  };
