"""A value is nearly one of those that are allowed.

Kubernetes' enumerations and units are case-sensitive: `Always`, `ClusterIP`, `512Mi`. Names must be in lower case, and
a Secret's `data` in base64.
"""

import base64
import re
from collections.abc import Iterator

from playground.diagnosis import patches
from playground.diagnosis.clues import Clues
from playground.diagnosis.homes import likeness
from playground.diagnosis.phrases import key, literal
from playground.diagnosis.rule import Candidate, Diagnosis, Example, Rule
from playground.inputs.release import Put, Setting

CHOICES = re.compile(r"(?:supported values|one of(?: the following)?|must be|valid values(?: are)?):? (.*)", re.DOTALL)
QUANTITY = re.compile(r"([\d.]+)\s*([kmgt])(i?)b?", re.IGNORECASE)


def explain(clues: Clues) -> Iterator[Diagnosis]:
    said = clues.fault.message + clues.fault.tool_message * (clues.fault.kind != "schema")
    for setting in [each for each in clues.settings if isinstance(each.value, str) and not each.sensitive][:4]:
        for value, why in _corrections(setting, said):
            if value != setting.value:
                candidate = Candidate(f"Write {literal(value)}", (Put(setting.path, value),))
                message = f"{key(setting.path)} is {literal(setting.value)}, which is not allowed; {literal(value)} is."
                yield Diagnosis(message, why, [candidate], paths=[setting.path])
    if "base64" in said:
        yield from _encodings(clues)


def _corrections(setting: Setting, said: str) -> Iterator[tuple[str, str]]:
    text = setting.value
    choices = re.findall(r"""["']([^"'\s]+)["']""", match[1]) if (match := CHOICES.search(said)) else []
    for choice in [choice for choice in dict.fromkeys(choices) if likeness(text, choice) > 0.85][:2]:
        yield choice, "Only exact spellings are accepted, letter case included."
    if "quantit" in said and (match := QUANTITY.fullmatch(text.strip())):
        unit = match[2].upper() + "i" if match[3] else {"K": "k"}.get(match[2].upper(), match[2].upper())
        yield match[1] + unit, "The units are k, M, G and T, or Ki, Mi, Gi and Ti for powers of 1024. There is no B."
    if text.strip() in said and text != text.strip():
        yield text.strip(), "The space around the value is a part of it."
    if text in said and re.search(r"lower ?case", said):
        yield text.lower(), "Kubernetes takes such names in lower case only."


def _encodings(clues: Clues) -> Iterator[Diagnosis]:
    why = "Every value under a Secret's `data` must be in base64."
    for origin in clues.actions[:1]:
        token = origin.use.token
        candidates = [
            Candidate(f"Encode {key(each.path)}", (Put(each.path, base64.b64encode(each.written.encode()).decode()),))
            for each in clues.settings[:1]
            if not each.sensitive
        ]
        if "\n" not in origin.piece.text:
            body = patches.converted(token, patches.commands(token)[0], "b64enc")
            candidates.append(patches.patch("encode it with `b64enc`", token, body))
        yield Diagnosis("A Secret's value is not in base64.", why, candidates, certain=True)


RULE = Rule(
    explain,
    Example("image:\n  pullPolicy: always\n"),
    explains=("invalid", "schema", "type", "template-error"),
)
