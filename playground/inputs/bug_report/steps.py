"""Values that a report gives only in prose: in its steps to reproduce or, without those, before any remedy."""

import re
from typing import Any

from playground.common import yamltree
from playground.common.helm_values import as_document
from playground.common.values import with_value
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.values import values_file

STEPS = re.compile(r"(?:steps? to|how to|steps will) reproduce|^\W{0,9}to reproduce", re.IGNORECASE | re.MULTILINE)
NEXT_SECTION = re.compile(
    r"^(?:#+ |\W{0,9}(?:expected|actual|current|fix|workaround|possible|additional)\b)", re.IGNORECASE | re.MULTILINE
)
REMEDY = re.compile(r"work-?around|solution|\bfix(?:ed)?\b|\bworks\b", re.IGNORECASE)
VERB = r"\b(?i:set|setting|uncomment|uncommenting|fill in|filling in) (?:the )?`?"
KEY = r"[a-z][\w-]*(?:\.[A-Za-z][\w-]*)*"
# "Set a.b: true", "set `a.b` to `1`", "Set annotations: key: value"
WITH_VALUE = re.compile(
    rf"{VERB}((?:{KEY}: )*{KEY})`?(?:: | ?= ?| to )`?(\"[^\"\n]*\"|[^\s`]*[^\s`.,])`?\.?$", re.MULTILINE
)
# "I set a.b = true and `c.d=2`, and then"
SENTENCE = re.compile(rf"{VERB}.*?(?=\. |$)", re.MULTILINE)
ASSIGNMENT = re.compile(r"(?<![\w./=-])([a-z][\w-]*(?:\.[A-Za-z][\w-]*)+)`? ?= ?`?(\"[^\"\n]*\"|[^\s`]*[^\s`.,;)])")
WITHOUT_VALUE = re.compile(rf"{VERB}([a-z][\w-]*\.{KEY})`? (?:field|value|key|setting)\b(?! to)")
MOST_STEPS = 20


def add_step_values(draft: Draft, post: Excerpt, has_inputs: bool) -> None:
    """A field that is only said to need filling in gets a stand-in. Spelt-out values count where no code gives any."""
    heading = STEPS.search(post.text)
    start = heading.end() if heading else 0
    following = (NEXT_SECTION if heading else REMEDY).search(post.text, start)
    span = start, following.start() if following else len(post.text)
    for match in list(WITHOUT_VALUE.finditer(post.text, *span))[:MOST_STEPS] if heading else ():
        _add(draft, post, match, draft.stand_in(match[1], post.place(*match.span(1))), draft.is_guess(match[1]))
    for match in [] if has_inputs else _with_values(post.text, *span)[:MOST_STEPS]:
        _add(draft, post, match, match[2].strip('"') if match[2][0] == '"' else yamltree.typed(match[2]), False)
        draft.assume(f"The step `{match[0].replace('`', '')}` is taken for a value.", post.place(*match.span()))


def _with_values(text: str, start: int, end: int) -> list[re.Match[str]]:
    whole = list(WITH_VALUE.finditer(text, start, end))
    sentences = (each.span() for each in SENTENCE.finditer(text, start, end))
    inner = (match for span in sentences for match in ASSIGNMENT.finditer(text, *span))
    return [*whole, *(match for match in inner if all(match.span(1) != each.span(1) for each in whole))]


def _add(draft: Draft, post: Excerpt, match: re.Match[str], value: Any, is_guess: bool) -> None:
    text = as_document(with_value({}, tuple(re.split(r"\.|: ", match[1])), value))
    for source in values_file.add_computed(draft, text, post.cut(match.start(1), match.end()), "steps to reproduce"):
        source.taint(unknown=is_guess, secret=False)
