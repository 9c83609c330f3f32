import { button, byId, fill, h, iconButton, prose } from "./dom.js";

const SECONDS_SHOWN = 5;
let timer;

export const dismissToast = () => fill(byId("toast"));

/** One that offers an action stays until it is used or dismissed. */
export function toast(message, action) {
  clearTimeout(timer);
  const act = action && button(".button.small", () => (dismissToast(), action.run()), action.label);
  fill(byId("toast"), h("div", h("p", prose(message)), act, iconButton("close", "Dismiss", dismissToast)));
  if (!action) timer = setTimeout(dismissToast, SECONDS_SHOWN * 1000);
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
