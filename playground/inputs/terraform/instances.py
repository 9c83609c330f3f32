"""The instances that `for_each` or `count` makes of a release."""

from dataclasses import dataclass
from typing import Any

from playground.common import limits
from playground.inputs.terraform.evaluation import Evaluation
from playground.inputs.terraform.hcl import Expr
from playground.inputs.terraform.scope import Scope
from playground.inputs.terraform.targets import Target
from playground.inputs.terraform.writing import scalar


@dataclass(frozen=True)
class Instance:
    label: str
    target: Target
    each: dict[str, Any] | None = None
    index: int = 0
    unknown: Expr | None = None  # the `for_each` whose real instances this one stands in for
    exists: bool = True  # false where `for_each` is empty, so that `each` has only stand-ins


def instances_of(scope: Scope, target: Target) -> list[Instance]:
    """One with a `count` of 0 counts all the same, since it is written to be switched on."""
    scope.draft.named_in = target.place.file
    if for_each := target.for_each:
        return _for_each(scope, target, for_each)
    count = _count(scope, target.count) if target.count else 1
    limits.RELEASES.enforce(count)
    if count < 2:
        return [Instance(target.label, target)]
    return [Instance(f"{target.label}[{index}]", target, index=index) for index in range(count)]


def _for_each(scope: Scope, target: Target, for_each: Expr) -> list[Instance]:
    scope.guesses[for_each] = "{}"
    made = Evaluation(scope).now(for_each)
    pairs = made if isinstance(made, dict) else {str(key): key for key in made} if isinstance(made, list) else {}
    is_guessed = scope.needs(for_each).unknown and (not pairs or "example" in pairs)  # a list's stand-in
    unknown = for_each if is_guessed or not isinstance(made, dict | list) else None
    instances = [
        Instance(f"{target.label}[{scalar(key)}]", target, {"key": key, "value": value}, unknown=unknown)
        for key, value in pairs.items()
    ]
    return instances or [Instance(target.label, target, unknown=unknown, exists=bool(unknown))]


def _count(scope: Scope, count: Expr) -> int:
    """Most only switch a release on, and are not worth a run of OpenTofu."""
    is_switch = count.kind == "conditional" and {each.text for each in count.items[1:]} <= {"0", "1"}
    made = 1 if is_switch or scope.needs(count).unknown else Evaluation(scope).now(count)
    return made if isinstance(made, int) else 1
