// The keyboard and pointer behaviour of tabs, menus, dialogs and the divider.
import { byId } from "./dom.js";

export function arrowThroughTabs(list) {
  list.addEventListener("keydown", (event) => {
    const now = [...list.children].indexOf(event.target);
    const next = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    const index = (next + list.children.length) % list.children.length;
    list.children[index].click();
    list.children[index].focus();
  });
}

export function startWidgets() {
  addEventListener("click", ({ target }) => {
    closeMenus((menu) => !menu.firstElementChild.contains(target));
    target.closest("[data-close]")?.closest("dialog").close();
  });
  addEventListener("focusin", ({ target }) => closeMenus((menu) => !menu.contains(target)));
  addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus(() => true));
  startDivider(byId("divider"), byId("panes"));
}

function closeMenus(chosen) {
  for (const menu of [...document.querySelectorAll(".menu[open]")].filter(chosen)) {
    if (menu.contains(document.activeElement)) menu.firstElementChild.focus();
    menu.open = false;
  }
}

function startDivider(divider, panes) {
  const resize = (percent) => {
    divider.ariaValueNow = Math.round(Math.min(Math.max(percent, divider.ariaValueMin), divider.ariaValueMax));
    panes.style.setProperty("--input-width", `${divider.ariaValueNow}%`);
  };
  divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
  divider.addEventListener("pointermove", (event) => {
    if (divider.hasPointerCapture(event.pointerId)) resize((100 * event.clientX) / panes.clientWidth);
  });
  divider.addEventListener("keydown", ({ key }) => {
    resize(Number(divider.ariaValueNow) + ({ ArrowLeft: -5, ArrowRight: 5 }[key] ?? 0));
  });
}
