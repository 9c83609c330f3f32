"""A value is nearly one of those that are allowed.

Kubernetes' enumerations and units are case-sensitive: `Always`, `ClusterIP`, `512Mi`. Names must be in lower case, and
a Secret's `data` in base64.
"""

import base64
import re
from collections.abc import Iterator
from typing import Any

from playground.common.names import nearest_names
from playground.common.values import MISSING, Int64
from playground.diagnosis import patches
from playground.diagnosis.complaints import BadFormat, InvalidValue, MustBeEmpty, NotAChoice
from playground.diagnosis.context import DiagnosisContext
from playground.diagnosis.faults import Fault
from playground.diagnosis.phrases import key, literal
from playground.diagnosis.relocation import for_refused_key, relocation
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put, Rename

NAMES = "Kubernetes takes only lower-case letters, digits and hyphens in such names."
URL = re.compile(r"https?://([^/:]+)/?")
SECONDS = {"m": 60, "h": 3600}
ADDRESS = re.compile(r"[\d.]+|[\da-fA-F]*:[\da-fA-F:]+")
QUANTITY = re.compile(r"([\d.]+)\s*([kmgt])(i?)b?", re.IGNORECASE)


def explain(context: DiagnosisContext) -> Iterator[Diagnosis]:
    fault, invalid = context.fault, context.fault.says(InvalidValue)
    for rename in (rename for violation in fault.violations[:1] for rename in for_refused_key(context, violation)):
        message = f"Kubernetes has no resource `{rename.path[-1]}`; it has `{rename.to[-1]}`."
        yield Diagnosis(message, "Any other name needs a domain before it.", [relocation(rename)], paths=[rename.path])
    for path in [path for path in context.paths if context.written(path) is not MISSING][:4]:
        text, name = context.written(path), str(path[-1])
        if type(text) in (str, int, Int64) and not any(
            each.sensitive for each in context.evaluation.settings_under(path)
        ):
            for values, why in [*_numbers(context, str(text)), *_corrections(str(text), fault)]:
                candidates = [Candidate(f"Write {literal(value)}", (Put(path, value),)) for value in values]
                message = f"{key(path)} is {literal(text)}, which is not allowed; {literal(values[0])} is."
                yield Diagnosis(message, why, candidates, paths=[path])
        if invalid and name in invalid.rest and (fit := _as_name(name, fault)) != name:
            candidate = Candidate(f"Rename the key to `{fit}`", (Rename(path, (*path[:-1], fit)),))
            message = f"The key `{name}` becomes part of a name, where it is not allowed; `{fit}` is."
            yield Diagnosis(message, NAMES, [candidate], paths=[path])
    if BadFormat("base64") in fault.complaints:
        yield from _encodings(context)


def _numbers(context: DiagnosisContext, text: str) -> Iterator[tuple[list[Any], str]]:
    for violation in context.fault.violations[:1]:
        name = str(violation.field[-1]) if violation.field else ""
        match = re.fullmatch(r"(\d+) ?([smh%])", text) if violation.expected == "integer" else None
        if name in ("mode", "defaultMode") and re.fullmatch("0?[0-7]{3}", text):
            yield [int(text, 8)], f"A file mode is a number: octal {text} is {int(text, 8)}."
        elif match and (match[2] == "%" or name.endswith("Seconds")):
            yield [int(match[1]) * SECONDS.get(match[2], 1)], "This field takes a bare number, without a unit."


def _corrections(text: str, fault: Fault) -> Iterator[tuple[list[Any], str]]:
    said, allowed = fault.complaints, fault.says(NotAChoice)
    for choice in nearest_names(text, allowed.choices, 0.855)[:2] if allowed else ():
        yield [choice], "Only exact spellings are accepted, letter case included."
    if BadFormat("quantity") in said and (match := QUANTITY.fullmatch(text.strip())):
        binary, decimal = f"{match[1]}{match[2].upper()}i", match[1] + match[2].upper().replace("K", "k")
        units = (
            "The units are Ki, Mi, Gi and Ti for powers of 1024, or k, M, G and T for powers of 1000. There is no B."
        )
        yield [binary] if match[3] else [binary, decimal], units
    if BadFormat("absolute-path") in said and fault.mentions(text):
        yield [f"/{text}"], "A path starts with a slash."
    if BadFormat("cidr") in said and fault.mentions(text) and ADDRESS.fullmatch(text):
        yield [f"{text}/{128 if ':' in text else 32}"], "A range needs its length, even a range of one address."
    if text == "Exists" and MustBeEmpty() in said:
        yield ["Equal"], "`Exists` takes any value, so it cannot be given one."
    if fault.mentions(text) and BadFormat("pattern") in said:
        # The tool that has the pattern judges these, so no chart's pattern runs here.
        spellings = [
            text.lower(),
            text.upper(),
            *([f"{text}B", text.removesuffix("B")] if QUANTITY.fullmatch(text) else []),
        ]
        yield from (([each], "It must match a pattern.") for each in dict.fromkeys(spellings) if each != text)
    if fault.mentions(text.strip()) and text != text.strip():
        yield [text.strip()], "The space around the value is a part of it."
    if fault.mentions(text) and (url := URL.fullmatch(text)):
        yield [url[1].lower()], "This is a host's name alone, without a scheme or a slash."
    elif fault.mentions(text) and (fit := _as_name(text, fault)) != text:
        yield [fit], NAMES


def _as_name(text: str, fault: Fault) -> str:
    if BadFormat("name") not in fault.complaints:
        return text
    return re.sub(r"[_ ]+|(?<=[a-z])(?=[A-Z])", "-", text).lower() if "." not in text else text.lower()


def _encodings(context: DiagnosisContext) -> Iterator[Diagnosis]:
    why = "Every value under a Secret's `data` must be in base64."
    for origin in context.actions[:1]:
        token = origin.use.token
        candidates = [
            Candidate(f"Encode {key(each.path)}", (Put(each.path, base64.b64encode(each.written.encode()).decode()),))
            for each in context.settings[:1]
            if not each.sensitive
        ]
        if "\n" not in origin.piece.printed:
            body = patches.converted(token, token.steps[0], "b64enc")
            candidates.append(patches.patch("encode it with `b64enc`", token, body))
        yield Diagnosis("A Secret's value is not in base64.", why, candidates, certain=True)


RULE = Rule(
    explain,
    Example("image:\n  pullPolicy: always\n"),
    explains=("invalid", "schema", "type", "template-error"),
)
