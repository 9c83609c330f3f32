"""Why a YAML text does not parse, and the changes that make it."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from playground.common import yamltree
from playground.common.helm_values import as_json
from playground.common.yamltree import Node, YamlError
from playground.inputs import stray
from playground.inputs.editing.excerpt import Excerpt, in_comment_line, line_end, line_start, margin_at, swapped
from playground.inputs.release import Problem, Repair

BLANKS = stray.SPACES + stray.INVISIBLE
STRAY_BLANKS = re.compile(rf"^[ \t{BLANKS}-]+|:[ {BLANKS}]+|(?<![ {BLANKS}])[ {BLANKS}]+$", re.MULTILINE)
STRAY_QUOTES = re.compile(
    rf"(?:^ *|[:,-][ {BLANKS}]+|[\[{{,] *)([{stray.QUOTES}\"])[^\n\"{stray.DOUBLE_QUOTES}]*?([{stray.QUOTES}\"])"
    r"(?= *(?:$|[:,\]}#]))",
    re.MULTILINE,
)
KEY_AND_VALUE = re.compile(r" *(?:- +)*(?:[^\s:#][^:]*: +|- +)(\S.*?)(?: +#.*| *)$")
# A loop or a condition of Go, Jinja, ERB or Terraform on a line of its own, or an action that writes YAML itself.
TEMPLATE_DIRECTIVE = re.compile(
    r"^[ \t]*(?:\{\{-? *(?:if|else|end|range|with)\b|\{%|<%|%\{)"
    r"|^[^#\n]*?[:-] +\{\{.*\b(?:n?indent|quote|to_?(?:nice_)?(?i:yaml|json))\b",
    re.MULTILINE,
)
MOST_REPAIRS, NEARBY_LINES = 4, 40


def failure(text: str) -> YamlError | None:
    try:
        yamltree.parse(text)
    except YamlError as error:
        return error
    return None


def tool_words(text: str, error: YamlError) -> str:
    line = text.count("\n", 0, error.offset) + ("did not find expected" not in str(error))
    return f"error converting YAML to JSON: yaml: line {line}: {error}"


def syntax_problem(excerpt: Excerpt, error: YamlError) -> Problem:
    text = excerpt.text
    unclosed = "end of stream" in str(error) or "expected ':'" in str(error) or "expected ','" in str(error)
    offset = min(error.context_offset if unclosed else error.offset, len(text.rstrip()))
    if problem := _template_cause(excerpt, error) or _stray_cause(excerpt, error) or _tab_cause(excerpt, error):
        return problem
    tried = {changed: title for title, changed in _candidates(text, offset, error.context_offset)}
    helping = ((title, changed) for changed, title in tried.items() if _helps(text, changed, error))
    repairs = tuple(Repair(title, excerpt.rewrite(changed)) for title, changed in islice(helping, MOST_REPAIRS))
    place = excerpt.line_place(offset)
    mended = (excerpt.line_place(at) for at in (error.offset, _previous_line(text, offset)))
    others = {other.line: other for other in mended if other.line != place.line}
    message = f"Line {place.line} is not valid YAML: {error}."
    return Problem("yaml-syntax", message, (place, *others.values()), repairs=repairs)


def unread_rest(excerpt: Excerpt, root: Node) -> list[Problem]:
    """A line to the left of the first one ends the document, as `...` does, and Helm 3 reads no further."""
    text = excerpt.text
    rest = re.compile(r"^[ \t]*(?!---|\.\.\.\s*$)[^\s#]", re.MULTILINE).search(text, root.end)
    if not rest or root.kind != "map":
        return []
    margin, place = margin_at(text, root.start), excerpt.line_place(rest.end())
    head = re.sub(rf"(?m)^{margin}|^\.\.\.\n", "", text[: rest.start()])
    repair = Repair("Make it one document", excerpt.rewrite(head + text[rest.start() :]))
    cause = "it is indented less than the first line" if margin else "the YAML document has ended"
    message = f"Everything from line {place.line} on is ignored, because {cause}."
    places = place, excerpt.line_place(root.start)
    return [Problem("ignored-input", message, places, "warning", repairs=(repair,) if repair.edits else ())]


def stray_offsets(text: str, root: Node | None) -> list[int]:
    """Odd quotes and spaces in the places of syntax. Those inside strings and comments are left alone."""
    if all(in_comment_line(text, match.start()) for match in stray.ANY.finditer(text)):
        return []
    offsets = {at for match in STRAY_BLANKS.finditer(text) for at in range(*match.span()) if text[at] in BLANKS}
    offsets |= {m.start(g) for m in STRAY_QUOTES.finditer(text) for g in (1, 2) if m[g] in stray.QUOTES}
    inside = bytearray(len(text))
    for _, key, node in root.walk() if root else ():
        for string in (key, node):
            if string.kind == "scalar" and string.style:
                inside[string.start : string.end] = b"\1" * (string.end - string.start)
    for comment in re.finditer(r"(?:^| )#.*", text, re.MULTILINE):
        inside[comment.start() : comment.end()] = b"\1" * len(comment[0])
    return sorted(at for at in offsets if not inside[at])


def _template_cause(excerpt: Excerpt, error: YamlError) -> Problem | None:
    """A file that is YAML only once another program has rendered it. Any edit that made it parse would break that."""
    text = excerpt.text
    # Elsewhere in the file, such a line may be the content of a block scalar.
    start = _previous_line(text, error.offset)
    if not (directive := TEMPLATE_DIRECTIVE.search(text, start, line_end(text, error.offset))):
        return None
    place = excerpt.line_place(directive.start())
    message = f"This is not valid YAML, and line {place.line} shows it to be a template for another program."
    explanation = "Helm does not evaluate a values file. Check the text that your tool renders from this one."
    return Problem("yaml-syntax", message, (place,), explanation=explanation)


def _stray_cause(excerpt: Excerpt, error: YamlError) -> Problem | None:
    text = excerpt.text
    offsets = stray_offsets(text, None)
    plain = list(text)
    for at in offsets:
        plain[at] = stray.PLAIN[text[at]]
    changed = "".join(plain)
    if not offsets or not _helps(text, changed, error):
        return None
    if len(changed) == len(text) and not failure(changed):
        blocks = [node for _, _, node in yamltree.parse(changed).walk() if node.style in ("|", ">")]
        kept = [at for at in offsets if text[at] in BLANKS or not any(b.start < at < b.end for b in blocks)]
        offsets = kept or offsets
    return stray.stray_problem(excerpt, offsets)


def _tab_cause(excerpt: Excerpt, error: YamlError) -> Problem | None:
    text = excerpt.text
    margin = margin_at(text, error.offset)
    if "\t" not in margin and text[error.offset : error.offset + 1] != "\t":
        return None
    place = excerpt.line_place(error.offset)
    # A tab after spaces can be the content of a block scalar, so only lines like the failing one count.
    tabbed = re.compile(rf"^(?:\t|{re.escape(margin if margin.strip(' ') else chr(9))})[ \t]*|(?<=-)\t", re.MULTILINE)
    above = margin_at(text, _previous_line(text, error.offset))
    tried = [tabbed.sub(lambda match: match[0].replace("\t", " " * width), text) for width in (2, 4, 8)]  # noqa: B023
    if "\t" not in above and margin:
        tried += [re.sub(rf"(?m)^{re.escape(margin)}", new, text) for new in (above, above + "  ", "")]
    helping = [changed for changed in dict.fromkeys(tried) if _helps(text, changed, error)]
    repairs = tuple(Repair("Indent with spaces", excerpt.rewrite(changed)) for changed in helping[:MOST_REPAIRS])
    problem = Problem("stray-character", f"Line {place.line} is indented with a tab.", (place,), repairs=repairs)
    return replace(problem, explanation="YAML allows only spaces for indentation.")


def _helps(text: str, changed: str, error: YamlError) -> bool:
    """It parses, or fails for another reason further down."""
    if changed == text:
        return False
    later = failure(changed)
    return not later or changed.count("\n", 0, later.offset) > text.count("\n", 0, error.offset) + 2


def _previous_line(text: str, offset: int) -> int:
    start = line_start(text, offset)
    while start:
        start = line_start(text, start - 1)
        if text[start : line_end(text, start)].strip()[:1] not in ("", "#"):
            break
    return start


def _candidates(text: str, offset: int, context: int) -> Iterator[tuple[str, str]]:
    here, above = line_start(text, offset), _previous_line(text, offset)
    for start in dict.fromkeys((here, above, line_start(text, context))):
        yield from _respellings(text, start)
    first, _, rest = text.partition("\n")
    # A selection that starts in the middle of a line leaves that line without its indentation.
    if not first.rstrip().endswith(":") or rest.startswith(" " * 6):
        yield "Indent the other lines like the first", f"{first}\n{textwrap.dedent(rest)}"
    for start in (here, above):
        yield from _realignments(text, start)


def _respellings(text: str, start: int) -> Iterator[tuple[str, str]]:
    line = text[start : (end := line_end(text, start))]
    for title, pattern, new in (
        ("Put a space after the colon", r"^( *(?:- +)?[\w./-]+):(?=[^\s/])", r"\1: "),
        ("Put a space after the dash", r"^( *)-(?=[^\s-])", r"\1- "),
        ("Use a colon", r"^( *[\w./-]+) *= *", r"\1: "),
        ("Add the colon", r"^( *\w[\w./-]*)(?= |$)(?!.*:(?: |$))", r"\1:"),
    ):
        yield title, swapped(text, (start, end, re.sub(pattern, new, line)))
    if not (match := KEY_AND_VALUE.match(line)):
        return
    value, span = match[1], (start + match.start(1), start + match.end(1))
    closer = {'"': '"', "'": "'", "[": "]", "{": "}"}.get(value[0])
    if value in ("{}", "[]"):
        yield f"Remove the {value}", swapped(text, (span[0] - 1, span[1], ""))
    elif closer and (len(value) == 1 or not value.endswith(closer)):
        yield f"Add the closing {closer}", swapped(text, (*span, value + closer))
    elif value[0] in "\"'" and failure(value):
        yield "Quote the value so that it is taken as written", swapped(text, (*span, as_json(value[1:-1])))
    elif failure(f"key: {value}"):
        yield "Quote the value", swapped(text, (*span, as_json(value)))


def _realignments(text: str, start: int) -> Iterator[tuple[str, str]]:
    """The line, with what is under it and without, at each indentation in use around it, the closest first."""
    margin = len(margin_at(text, start))
    around = text[:start].split("\n")[-NEARBY_LINES:] + text[start:].split("\n", 3)[1:3]
    margins = {len(line) - len(line.lstrip(marks)) for line in around if line.strip() for marks in (" ", " -")}
    block = re.compile(rf".*(?:\n+ {{{margin + 1},}}.*)*").match(text, start)
    siblings = re.compile(rf".*(?:\n+ {{{margin}}}.*)*").match(text, start) if margin % 2 else None
    for wanted in sorted(margins - {margin}, key=lambda other: (abs(other - margin), -other))[:4]:
        for end in (*(match.end() for match in (block, siblings) if match), line_end(text, start)):
            moved = re.sub(rf"(?m)^ {{{margin}}}(?=.)", " " * wanted, text[start:end])
            yield f"Move the line to column {wanted + 1}", swapped(text, (start, end, moved))
