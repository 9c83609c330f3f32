// Keeps what is typed into a `data-draft` field, in this tab only, until the server says that it has stored it.
// The attribute has the draft's name, and then its earlier names.
const PREFIX = "draft:";
const SENT = "drafts-sent";

const keysOf = (field) => field.dataset.draft.split(" ").map((name) => PREFIX + name);
const forget = (keys) => keys.forEach((key) => sessionStorage.removeItem(key));

document.addEventListener("input", ({ target: field }) => {
  if (!field.dataset.draft) return;
  const keys = keysOf(field);
  forget(keys);
  if (field.value) sessionStorage.setItem(keys[0], JSON.stringify({ text: field.value, base: field.defaultValue }));
});

document.addEventListener("submit", ({ target: form }) => {
  sessionStorage.setItem(SENT, JSON.stringify([...form.querySelectorAll("[data-draft]")].flatMap(keysOf)));
  if ("forgetDrafts" in form.dataset) forget(Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX)));
});

if (document.querySelector(".notice.stored")) forget(JSON.parse(sessionStorage.getItem(SENT)) ?? []);

for (const field of document.querySelectorAll("[data-draft]")) {
  const drafts = keysOf(field).map((key) => JSON.parse(sessionStorage.getItem(key)));
  // An edit of a reply that has since been drafted anew would hide the new one.
  const own = drafts.filter((draft) => draft && (!field.defaultValue || draft.base === field.defaultValue));
  if (own.length) field.value = own.map(({ text }) => text).join("\n\n");
}
