"""Every rule. Their order decides only whose words are used where two explain a fault equally well."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TypeVar, get_args
from weakref import WeakKeyDictionary

from playground.common.errors import PlaygroundError
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault, SilentKind, refusals
from playground.diagnosis.rule import Diagnosis, Rule
from playground.evaluate import Evaluation

NAMES = (
    # Input that cannot be read
    *("merge-conflict", "stray-character", "yaml-syntax", "hcl-syntax", "shell-syntax", "set-syntax"),
    *("provider-syntax", "values-not-a-map", "invalid-resource", "missing-input", "ignored-input"),
    # Causes that another rule would put in vaguer words
    *("not-checked", "failed-patch", "version-suffix", "vendor-suffix", "wrong-scope", "piped-template", "bad-call"),
    *("misplaced-dash", "broken-block"),
    *("lost-setting", "displaced-setting", "wrapper-values", "index-as-key", "keys-dropped"),
    *("block-for-switch", "forgotten-global"),
    *("value-not-literal", "list-gap", "unescaped-dots", "braces-in-value", "unevaluated-template"),
    *("wrong-format-verb", "misspelt-in-template", "unprinted-value", "dropped-hook"),
    # Types, keys and shapes
    *("changed-by-typing", "needless-quote", "wrong-type", "missing-quote", "missing-condition", "indented-too-far"),
    *("misplaced-key", "default-not-cleared", "null-deletes-default", "wrong-shape", "missing-to-yaml"),
    *("needless-to-yaml", "not-an-allowed-value", "outdated-fields", "misplaced-field", "unknown-field"),
    # Templates that write broken YAML, or fail
    *("empty-beside-entries", "stray-text", "trimmed-line-break", "bad-indentation", "missing-separator"),
    *("nil-pointer", "nil-printed"),
    # Merging with the defaults, and references
    *("default-items-lost", "default-list-replaced", "missing-field", "dangling-reference", "unfit-name"),
    *("default-conflict", "misspelt-entry"),
    # Settings without effect
    *("truthy-string", "swallowed-zero", "lost-in-merge", "unmatched-value", "switched-off", "unread-key"),
    # Repeats, APIs and upgrades
    *("repeated-block", "duplicate-key", "duplicate-entry", "duplicate-object", "removed-api", "unknown-kind"),
    *("immutable-field", "object-deleted"),
    # The user's cluster
    *("pod-security", "admission-policy", "namespace-limit", "foreign-object"),
    # What speaks for a fault when no cause is known
    *("broken-yaml", "template-error", "schema-violation", "helm-refusal", "invalid-value", "template-syntax"),
    *("two-image-tags", "two-registries", "default-digest", "release-too-large", "bad-request"),
)
FILES = {path.stem.replace("_", "-"): path for path in Path(__file__).parent.glob("*/[a-z]*.py")}
MODULES = {name: import_module(f"playground.rules.{FILES[name].parent.name}.{FILES[name].stem}") for name in NAMES}
RULES: dict[str, Rule] = {name: module.RULE for name, module in MODULES.items()}
OWNERS = {kind: name for name, rule in RULES.items() for kind in rule.owns}

CAUSES_FIRST = ("not-checked", *get_args(SilentKind))

log = logging.getLogger(__name__)
T = TypeVar("T")
_detected: WeakKeyDictionary[Evaluation, list[Fault]] = WeakKeyDictionary()


def silent_faults(evaluation: Evaluation) -> list[Fault]:
    """Those that no tool reports. They take an output to look at, and sometimes further renders."""
    if evaluation not in _detected:
        detectors = (
            {} if evaluation.render.error else {name: rule.detect for name, rule in RULES.items() if rule.detect}
        )
        found = [
            fault
            for name, detect in detectors.items()
            for fault in _contained(name, partial(detect, evaluation), _not_checked(name))
        ]
        _detected[evaluation] = sorted(found, key=lambda fault: CAUSES_FIRST.index(fault.kind))
    return _detected[evaluation]


def all_faults(evaluation: Evaluation) -> list[Fault]:
    return [*refusals(evaluation), *silent_faults(evaluation)]


def diagnoses(context: DiagnosisContext) -> Iterator[tuple[str, Iterator[Diagnosis]]]:
    """Each rule that applies to the fault, with its diagnoses, the likeliest first."""
    fault = context.fault
    for name, rule in RULES.items():
        # What is only worth knowing is not worth the renders that a search for its cause takes.
        may_explain = fault.kind in rule.explains and (fault.severity != "info" or not fault.violations)
        if fault.kind in rule.owns or may_explain:
            yield name, _contained(name, partial(rule.explain, context))


def _contained(name: str, run: Callable[[], Iterable[T]], *after_crash: T) -> Iterator[T]:
    """A rule that crashes loses only what it had yet to say."""
    try:
        yield from run()
    except (PlaygroundError, MemoryError):
        raise
    except Exception:
        log.exception("The rule %s crashed.", name)
        yield from after_crash


def _not_checked(name: str) -> Fault:
    message = f"The check for `{name}` was not made, because Chart Playground itself failed in it."
    return Fault("not-checked", "info", message, (("crash", name),))
