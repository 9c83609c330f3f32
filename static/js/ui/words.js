export const DEPLOYERS = {
  helm3: "Helm 3",
  helm4: "Helm 4",
  terraform2: "Terraform, provider 2",
  terraform3: "Terraform, provider 3",
  flux: "Flux",
  argocd: "Argo CD",
};

export const SEVERITIES = { error: "Error", warning: "Warning", info: "Note" };

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const minor = (version) => version.split(".").slice(0, 2).join(".");

export const dotted = (path) =>
  path
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${step.includes(".") ? JSON.stringify(step) : step}`))
    .join("")
    .slice(1);
