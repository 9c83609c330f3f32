"""A paste in each syntax. Each @name@ stands for a secret, and BASE64(...) for its content in base64."""

VALUES = """\
# the old password: @comment@
auth:
  password: @loser@
  password: "@named@"
activation: @flows@
hashed: @hashed@
greeting: postgres://shop:@url@@db/shop
env:
  - name: API_TOKEN
    value: @env@
podLabels:
  public: true
"""
TERRAFORM = """\
variable "greeting" {
  sensitive = true
  default   = "@default@"
}
locals {
  code = "@local@"
}
resource "helm_release" "shop" {
  name       = "shop"
  repository = "REPOSITORY"
  chart      = "shop"
  repository_password = "@repository@"
  values = [yamlencode({ hashed = upper("@computed@"), podLabels = { public = true } })]
  set = [
    { name = "greeting", value = var.greeting },
    { name = "activation", value = local.code },
    { name = "auth.password", value = data.vault.shop.word },
  ]
  set_sensitive = [{ name = "annotations.one", value = "@sensitive@" }]
  set_wo = [{ name = "annotations.two", value = "@writeonly@" }]
  set_wo_revision = 1
}
"""
COMMAND = """\
CODE=@variable@
helm install shop shop --repo REPOSITORY --password @flag@ --set auth.password=@overridden@ \\
  --set-string auth.password='@set@',activation=$CODE --set-json 'hashed="@json@"' --set podLabels.public=true
"""
FLUX = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: shop}
spec: {url: "REPOSITORY"}
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
data:
  values.yaml: BASE64(greeting: @encoded@)
  one: BASE64(@target@)
  unused: BASE64(@unused@)
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: shop}}}
  valuesFrom:
    - {kind: Secret, name: shop}
    - {kind: Secret, name: shop, valuesKey: one, targetPath: annotations.one}
  values:
    activation: @inline@
    podLabels: {public: true}
"""
ARGO = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source:
    repoURL: REPOSITORY
    chart: shop
    targetRevision: 1.0.0
    helm:
      values: |
        hashed: @block@
        podLabels: {public: true}
      parameters:
        - {name: auth.password, value: @parameter@}
        - {name: activation, value: @flows@}
"""
REPORT = """\
Install fails on a label

My password is @prose@ and it worked before. These are my values:

```yaml
activation: @flows@
podLabels:
  public: true
```

The output:

```
apiVersion: v1
kind: Secret
data:
  activation: BASE64(code=@flows@)
  other: BASE64(@quoted@)
```
"""
BROKEN_YAML = "auth:\n  password: @named@\n   user: [\ntoken: '@unclosed@\n"
BROKEN_HCL = 'resource "helm_release" "a" {\n  set_sensitive {\n    name = "greeting"\n    value = "@open@\n'
SYNTAXES = {"values": VALUES, "terraform": TERRAFORM, "command": COMMAND, "flux": FLUX, "argo": ARGO, "report": REPORT}
