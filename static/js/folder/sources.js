// A folder that was dropped or chosen, as `{name, files}`: a map from each path inside it to a way to get the file.

const NEVER_LISTED = new Set([".git", ".terraform", ".venv", "node_modules"]); // large, and of no use to a check

/** It has to be called during the drop. */
export const droppedEntries = ({ items }) => [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);

/** Several things dropped together keep their names, as in a folder of their own. */
export async function droppedFolder(entries) {
  const files = new Map();
  const [only] = entries.length === 1 ? entries : [];
  await (only ? listChildren(only, "", files) : Promise.all(entries.map((entry) => list(entry, "", files))));
  return { name: entries.map(({ name }) => name).join(", "), files };
}

async function list(entry, prefix, files) {
  if (entry.isFile) files.set(prefix + entry.name, () => new Promise((...ends) => entry.file(...ends)));
  else if (!NEVER_LISTED.has(entry.name)) await listChildren(entry, `${prefix}${entry.name}/`, files);
}

async function listChildren(folder, prefix, files) {
  const reader = folder.createReader();
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    await Promise.all(batch.map((entry) => list(entry, prefix, files)));
  }
}

export function chosenFolder(chosen) {
  const steps = chosen.map((file) => [file.webkitRelativePath.split("/"), file]);
  const listed = steps.filter(([own]) => !own.slice(1).some((step) => NEVER_LISTED.has(step)));
  return {
    name: steps[0]?.[0][0] ?? "The folder",
    files: new Map(listed.map(([own, file]) => [own.slice(1).join("/"), async () => file])),
  };
}

export async function inBase64(file) {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`\`${file.name}\` cannot be read.`));
    reader.readAsDataURL(file);
  });
  return /;base64,(.*)$/s.exec(reader.result)?.[1] ?? "";
}
