"""Versions and codes that are written as bare numbers, and so lose a zero."""

import re
from collections.abc import Iterator

from playground.inputs.release import Repair, Reshaped, Setting
from playground.inputs.terraform import writing
from playground.inputs.terraform.hcl import Expr
from playground.inputs.terraform.scope import Scope
from playground.inputs.terraform.tracing import literal_behind


def respelt_number(scope: Scope, expr: Expr, setting: Setting) -> Iterator[Reshaped]:
    number = literal_behind(scope, expr)
    if number and re.fullmatch(r"0\d+|\d+\.\d*0", number.text):
        repair = Repair(f"Put {number.text} in quotes", (writing.replacement(number, f'"{number.text}"'),))
        yield Reshaped(setting.path, number.text, "number", (number.place, setting.place), repairs=(repair,))
