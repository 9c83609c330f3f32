"""Finds credentials among the values as the readers understand them, wherever the text has them from."""

import re
from collections.abc import Iterator

from playground.common.errors import BadRequest, Unavailable
from playground.common.values import value_at
from playground.evaluate import Evaluation
from playground.inputs.kustomize.remote_bases import remote_files
from playground.inputs.release import Release, Setting
from playground.render.templates.reads import ANY
from playground.report import Place
from playground.request import File
from playground.sharing.redaction import flow, names
from playground.sharing.redaction.encoded import decoded_texts
from playground.sharing.redaction.extents import QUOTED, Span
from playground.sharing.redaction.shapes import found_by_shape
from playground.sharing.redaction.vault import BY_NAME, Vault

MARKED, FLOWS = "it is marked sensitive", "it reaches a Secret"
PLAIN_ENTRY = re.compile(r"""(?!name:|targetPath:)[\w.-]+: +([^\s"'{\[*&|>][^\n{]*)""")
MAY_FLOW = "its chart is out of reach, and may put it in a Secret"


def find_in_settings(evaluation: Evaluation, vault: Vault) -> None:
    release, request = evaluation.release, evaluation.request
    texts = _Texts(request.inputs + remote_files(request, request.inputs))
    written = [*release.settings, *(lost.loser for lost in release.overridden)]
    scalars = [
        each for each in written if isinstance(each.value, str | int | float) and not isinstance(each.value, bool)
    ]
    scalars = [each for each in scalars if each.sensitive or not vault.is_public(each.place.snippet)]
    reasons = {each: reason for each in scalars if (reason := _reason(each, release))}
    others = [each for each in scalars if each not in reasons and each.value != "" and not each.stand_in]
    reasons |= _flows(evaluation, others, vault)
    for setting in others:  # an expression may have put a credential together
        for (start, end), reason in found_by_shape(setting.written):
            vault.add(setting.written[start:end], reason)
    for setting, reason in reasons.items():
        if not setting.stand_in or setting.written in evaluation.request.stand_ins.values():
            _add(setting, reason, texts, vault)
    by_path = {setting.path: reason for setting, reason in reasons.items()}
    for reshaped in release.reshaped:
        if reason := by_path.get(reshaped.path) or (BY_NAME if names.is_credential_path(reshaped.path) else ""):
            vault.add(reshaped.text, reason)
            for place in reshaped.places:
                texts.pin(place, reshaped.text, reason, vault)


def _flows(evaluation: Evaluation, settings: list[Setting], vault: Vault) -> dict[Setting, str]:
    try:
        chart = evaluation.chart
    except BadRequest:
        return {}
    except Unavailable:
        return {each: MAY_FLOW for each in settings if isinstance(each.value, str)}
    if evaluation.input_errors or evaluation.release.syntax != "values":  # there may be values that were not read
        read = (str(pattern[-1]) for pattern in flow.read_by_secrets(chart))
        vault.names.update(name for name in read if name not in (ANY, "value") and not names.is_harmless(name))
    return dict.fromkeys(flow.reaching_secrets(evaluation, settings), FLOWS)


def _reason(setting: Setting, release: Release) -> str:
    if setting.sensitive:
        return MARKED
    beside = value_at(release.values, (*setting.path[:-1], "name")) if setting.path[-1] == "value" else None
    is_named = names.is_credential_path(setting.path) or (isinstance(beside, str) and names.is_credential(beside))
    return BY_NAME if is_named else ""


def _add(setting: Setting, reason: str, texts: "_Texts", vault: Vault) -> None:
    for form in {setting.written, str(setting.value)}:
        vault.add(form, reason)
        for (start, end), plain in decoded_texts(form):
            if end - start == len(form.strip()):
                vault.pin(plain, (0, len(plain)), reason)
    places = (setting.place, *setting.also)
    is_literal = [texts.pin(place, setting.written, reason, vault) for place in places]
    if not any(is_literal) and not setting.written.count("\n"):  # an expression made it out of other texts
        for text, span in (literal for place in places for literal in texts.literals(place, str(setting.path[-1]))):
            vault.pin(text, span, reason)
        for text, span in filter(None, map(texts.plain_value, setting.also)):
            vault.pin(text, span, reason)


class _Texts:
    def __init__(self, files: tuple[File, ...]) -> None:
        self._texts = {file.name: file.text for file in files}
        self._lines = {file.name: [0, *(each.end() for each in re.finditer("\n", file.text))] for file in files}

    def pin(self, place: Place, value: str, reason: str, vault: Vault) -> bool:
        text, (start, end) = self._at(place)
        found = list(re.compile(rf"{re.escape(value)}(?![^\W_])").finditer(text, start, end)) if value else []
        if found:
            vault.pin(text, found[-1].span(), reason)
        return bool(found)

    def literals(self, place: Place, key: str) -> Iterator[tuple[str, Span]]:
        text, span = self._at(place)
        for literal in QUOTED.finditer(text, *span):
            is_key = literal[0][1:-1].rpartition(".")[2] == key or text[literal.end() : literal.end() + 1] == ":"
            if not is_key and not re.search(r"=|\.(?:ya?ml|tpl|tftpl|json)\W*$", literal[0]):
                yield text, literal.span()

    def plain_value(self, place: Place) -> tuple[str, Span] | None:
        """Of a variable that is written in YAML with no quotes."""
        text, span = self._at(place)
        match = PLAIN_ENTRY.fullmatch(text, *span)
        return (text, match.span(1)) if match else None

    def _at(self, place: Place) -> tuple[str, Span]:
        if not (lines := self._lines.get(place.file)):
            return "", (0, 0)
        span = lines[place.line - 1] + place.column - 1, lines[place.end_line - 1] + place.end_column - 1
        return self._texts[place.file], span
