// Text and files, in and out of the page.
import { h } from "./dom.js";
import { toast } from "./toast.js";

export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return toast("The browser would not copy it.", { label: "Download it", run: () => download(text, "copy.txt") });
  }
  toast(`Copied ${what}.`);
}

export function download(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function chooseFiles(attributes, onChosen) {
  const input = h("input", { type: "file", ...attributes, onchange: () => onChosen([...input.files]) });
  input.click();
}
