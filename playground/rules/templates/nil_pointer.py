"""A template reads a field of something that is not there.

`.tls.enabled` fails when there is no `tls`. Give the missing block, if only as `{}`, or have the template ask with
`(.tls).enabled`, which gives nothing instead of failing.
"""

import re
from collections.abc import Iterator

from playground.common.values import MISSING, KeyPath, value_at
from playground.diagnosis import patches
from playground.diagnosis.complaints import NilPointer
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.phrases import key, keys
from playground.diagnosis.references import slips_behind
from playground.diagnosis.relocation import relocation
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule, config_map
from playground.diagnosis.written_keys import may_own_key_below, slid_out_of
from playground.inputs.release import Put, Rename
from playground.render.templates.reads import ANY

BUILT_IN = re.compile(r".*\.(?:Values|Release|Chart|Capabilities|Files|Template)")


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    failure = context.fault.failure
    if not (failure and failure.stack and (nil := context.fault.says(NilPointer))):
        return
    use, expression, field = failure.stack[0], failure.expression, nil.field
    parent, _, rest = expression.rpartition(f".{field}")
    tail = len(rest.split("."))
    missing = [
        path
        for pattern in use.names.get(expression, ())
        for path in _instances(context.evaluation.renderer.merged, context.scope.from_top(pattern)[:-tail])
    ]
    # Leaving a block out is harmless only where the template merely asks; a value that it prints is really needed.
    optional = use.token.kind in ("if", "else", "with", "range") or "default" in use.token.words
    # Where the template names the wrong thing, allowing for that would only hide it.
    optional = optional and not BUILT_IN.fullmatch(parent) and not any(slips_behind(context))
    # So would it hide that the block's own keys have slid out of it.
    strays = {stray: path for path in missing if (stray := slid_out_of(context.evaluation, path))}
    optional = optional and not strays and not any(may_own_key_below(context.evaluation, path) for path in missing)
    candidates = [relocation(Rename(stray, (*path, stray[-1]))) for stray, path in strays.items()]
    if optional and missing:
        own = context.evaluation.renderer.changed({path: {} for path in missing})
        value_edits = tuple(
            Put(start, value_at(own, start)) for start in dict.fromkeys(_writable(context, each) for each in missing)
        )
        candidates.append(Candidate(f"Add an empty {keys(missing)}", value_edits))
    if optional and parent:
        body = use.token.body.replace(expression, f"({parent}).{field}{rest}")
        candidates.append(patches.patch("allow the block to be missing", use.token, body))
    subject = key(missing[0]) if missing else f"`{parent}`"
    owners = [path[:-1] for path in missing if len(path) > 1 and context.written(path[:-1]) is not MISSING]
    yield Diagnosis(
        f"The template reads `{expression}`, but {subject} is not set.",
        "A field of a missing block is an error in a template, not an empty value.",
        candidates,
        certain=True,
        culprit="chart" if optional else "input",
        paths=owners or None,
        advice=f"Set {subject}, with its `{field}`.",
    )


def _instances(values: object, pattern: KeyPath, done: KeyPath = ()) -> Iterator[KeyPath]:
    """The paths that match the pattern and have no value."""
    node = value_at(values, done)
    if len(done) == len(pattern):
        yield from [done] if done and node in (MISSING, None) else []
    elif pattern[len(done)] != ANY:
        yield from _instances(values, pattern, (*done, pattern[len(done)]))
    else:
        steps = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
        for step in steps:
            yield from _instances(values, pattern, (*done, step))


def _writable(context: DiagnosisContext, path: KeyPath) -> KeyPath:
    """A default list has to be written out whole."""
    lists = (path[:depth] for depth, step in enumerate(path) if isinstance(step, int))
    return next((start for start in lists if context.written(start) is MISSING), path)


RULE = Rule(
    explain,
    Example(
        "zones:\n  - name: north\n",
        chart=config_map(
            "  {{- range .Values.zones }}",
            "  {{ .name }}: {{ if .tls.enabled }}https{{ else }}http{{ end }}",
            "  {{- end }}",
        ),
    ),
    explains=("template-error",),
)
