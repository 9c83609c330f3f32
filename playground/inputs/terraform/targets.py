"""The releases in a configuration: resources, calls of wrapper modules, and bare arguments."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from playground.inputs.terraform import hcl
from playground.inputs.terraform.hcl import Body, Expr
from playground.inputs.terraform.modules import Call, find_calls, variables_in
from playground.report import Place

SETS = ("set", "set_list", "set_sensitive", "set_wo")  # the weakest first
RELEASE_MODULE, ADDON_MODULE = "terraform-module/release/helm", "aws-ia/eks-blueprints-addon/aws"
REPOSITORIES = {"terraform-helm-release": RELEASE_MODULE, "terraform-aws-eks-blueprints-addon": ADDON_MODULE}
# What wrapper modules call the arguments of helm_release.
ALIASES = {
    "name": ("release_name", "helm_release_name", "release", "name"),
    "namespace": ("namespace", "kubernetes_namespace", "k8s_namespace", "release_namespace"),
    "chart": ("chart", "chart_name", "helm_chart", "helm_chart_name"),
    "repository": ("repository", "chart_repository", "repository_url", "helm_repo_url", "helm_repository", "repo"),
    "version": ("chart_version", "helm_chart_version", "helm_version"),
    "values": ("values", "helm_values", "extra_values", "additional_values"),
    "set": ("set", "set_values", "helm_set", "sets", "settings"),
}


@dataclass(frozen=True)
class Target:
    label: str
    body: Body
    module: str = ""  # the wrapper's source
    names: dict[str, str] = field(default_factory=dict)  # what it calls an argument, if not as helm_release does
    call: Call | None = None  # of the local module that it is in
    argument_of: Body | None = None  # the call of a module for many add-ons, where it is one of them

    @property
    def drops_type(self) -> bool:
        return self.module == RELEASE_MODULE

    @property
    def for_each(self) -> Expr | None:
        return self.body.get("for_each") or (self.call.block.get("for_each") if self.call else None)

    @property
    def count(self) -> Expr | None:
        return self.body.get("count") or (self.call.block.get("count") if self.call else None)

    @property
    def place(self) -> Place:
        """Of the text that is its own: a module's other calls share the resource."""
        return (self.call.block if self.call else self.body).place

    def name_of(self, argument: str) -> str:
        return self.names.get(argument, argument)

    def get(self, argument: str) -> Expr | None:
        return self.body.get(self.name_of(argument))

    def blocks(self, kind: str) -> list[Body]:
        return [block for block in self.body.blocks if kind_of(block) == kind]


def kind_of(block: Body) -> str:
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type


def find_targets(bodies: list[Body]) -> list[Target]:
    """A release in a pasted module counts once for each call, and the call is then no release of its own."""
    written = list(_written(bodies))
    called = [
        replace(target, label=f"module.{call.block.labels[0]}.{target.label}", call=call)
        for call in find_calls(bodies)
        for target in written
        if call.is_in_module(target.body) and target.body.literal("source") != call.block.literal("source")
    ]
    spoken_for = {body for target in called if target.call for body in (target.body, target.call.block)}
    own = (target for target in written if target.body not in spoken_for)
    return [*called, *(target for target in own if not _is_read_in_module(target, called))]


def _is_read_in_module(target: Target, called: list[Target]) -> bool:
    """An object that a call hands to a pasted module only configures the releases in there."""
    siblings = [each for each in called if each.call and each.call.block is target.argument_of]
    if not siblings or not (call := siblings[0].call):
        return False
    variable, releases = target.label.rpartition(".")[2], [each.body for each in siblings]
    modules = (block for body in call.bodies for block in body.blocks if block.type == "module")
    # One that goes on whole to a module that we cannot see may still be a release.
    return any(variable in variables_in(each) for each in releases) or all(
        variable not in variables_in(each) for each in modules
    )


def _written(bodies: list[Body]) -> Iterator[Target]:
    for body in bodies:
        for block in body.blocks:
            if block.type in ("resource", "data") and block.labels[:1] in (("helm_release",), ("helm_template",)):
                yield Target(".".join(block.labels), block)
            elif block.type == "module" and block.labels:
                yield from _modules(block)
        bare = Target("set", body)
        if body.get("values") or body.get("chart") or any(body.get(kind) or bare.blocks(kind) for kind in SETS):
            yield bare


def _modules(block: Body) -> Iterator[Target]:
    source = block.literal("source").removeprefix("registry.terraform.io/").partition("?")[0]
    source = REPOSITORIES.get(source.removesuffix(".git").rpartition("/")[2], source) or "module"
    call = _wrapper(f"module.{block.labels[0]}", block, source)
    if source in (RELEASE_MODULE, ADDON_MODULE) or _is_release(call):
        yield call
        return
    # A module for many add-ons takes an object for each.
    for attribute in block.attributes:
        inner = _wrapper(f"{call.label}.{attribute.name}", hcl.as_body(attribute.expr), source)
        if _is_release(inner):
            yield replace(inner, argument_of=block)


def _wrapper(label: str, body: Body, source: str) -> Target:
    names = {argument: next(filter(body.get, aliases), aliases[0]) for argument, aliases in ALIASES.items()}
    target = Target(label, body, source, names)
    return (
        replace(target, names=names | {"version": "version"})
        if body.type == hcl.OBJECT and body.get("version")
        else target
    )


def _is_release(target: Target) -> bool:
    return any(target.get(argument) for argument in ("chart", "values", "set_sensitive")) or bool(
        target.body.get("set")
    )
