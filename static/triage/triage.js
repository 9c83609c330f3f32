// The pages work without this. It adds selecting all, copying, confirming, drafts, and progress without a reload.
import "./drafts.js";

const POLL_MILLISECONDS = 1000;
const REPEAT_MILLISECONDS = 5000;

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-select-all]")) return;
  for (const box of target.form.querySelectorAll("[name=group]")) box.checked = target.checked;
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select(); // without HTTPS there is no clipboard, and the selection is all that we can offer
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.method !== "post") return;
  // A double click would make two tokens, notes or imports.
  if (event.timeStamp - (form.sentAt ?? -Infinity) < REPEAT_MILLISECONDS) return event.preventDefault();
  if (question && !confirm(question)) return event.preventDefault();
  form.sentAt = performance.now();
  // Signing in again in another tab changes the token.
  const token = /(?:^|; )csrftoken=(\w+)/.exec(document.cookie)?.[1];
  if (token) form.elements.csrfmiddlewaretoken.value = token;
});

async function follow(id) {
  while (document.getElementById(id).hasAttribute("data-running")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    const html = await fetch(location.href).then(
      (response) => response.text(),
      () => "",
    );
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(id);
    if (fresh) document.getElementById(id).replaceWith(fresh);
  }
}

for (const { id } of document.querySelectorAll("[data-running]")) follow(id);
