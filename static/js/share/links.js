// What can be done with a published link. The token that deletes it stays in the sharer's browser.
import { call } from "../api.js";
import { button, h, icon } from "../ui/dom.js";
import { orToast } from "../ui/toast.js";
import { copy } from "../ui/transfer.js";

const tokenKey = (id) => `delete-token:${id}`;

export const keepDeleteToken = (id, token) => localStorage.setItem(tokenKey(id), token);

export function linkActions({ id, markdown, download_url }, onDeleted) {
  const token = localStorage.getItem(tokenKey(id));
  const remove = orToast(async () => {
    if (!confirm("Delete this link for everyone? This cannot be undone.")) return;
    await call(`links/${id}`, { method: "DELETE", headers: { Authorization: `Bearer ${token}` } });
    localStorage.removeItem(tokenKey(id));
    onDeleted();
  });
  return [
    button(".button.small", () => copy(markdown, "a bug report in Markdown"), icon("copy"), "Copy as Markdown"),
    h(
      "a.button.small",
      { href: download_url, download: true, title: "An archive that reproduces it with plain Helm" },
      icon("download"),
      "Download",
    ),
    token && button(".button.small.danger", remove, "Delete link"),
  ];
}
