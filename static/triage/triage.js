// The pages work without this. It adds selecting all, copying, confirming, and progress without a reload.
const POLL_MILLISECONDS = 1000;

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
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

async function follow(id) {
  while (document.getElementById(id).hasAttribute("data-running")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    const html = await fetch(location.href).then((response) => response.text(), () => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(id);
    if (fresh) document.getElementById(id).replaceWith(fresh);
  }
}

for (const { id } of document.querySelectorAll("[data-running]")) follow(id);
