- id: chart-playground
  name: Check every Helm release
  description: Renders every release in the repository, and has a real Kubernetes API server judge it.
  entry: chart-playground check
  args: [.]
  language: python
  pass_filenames: false
  files: &deployed (?i)\.(ya?ml|json|tpl|tftpl|gotmpl|txt|tgz|lock|tf|tfvars|env|sh)$
- id: chart-playground-changed
  name: Check the Helm releases that this commit changes
  description: Checks each as an upgrade from HEAD.
  entry: chart-playground check --base HEAD
  args: [.]
  language: python
  pass_filenames: false
  files: *deployed
  stages: [pre-commit]
