"""What no edit may lose, besides the values: comments, variables, expressions and anchors."""

import re
from collections import Counter
from collections.abc import Iterator

from playground.inputs.values.placeholders import ANGLED
from playground.manifests.align import changes

QUOTED = r"""(?<!\w)"(?>\\.|[^"\\\n])*+"|(?<!\w)'[^'\n]*+'"""
HASH_COMMENT = re.compile(rf"{QUOTED}|(?<!\S)(#[^\r\n]*)")
HCL_COMMENT = re.compile(rf"{QUOTED}|(?<!\S)(#[^\r\n]*|//[^\r\n]*|/\*[ *\r\n](?s:.{{0,5000}}?)\*/)")
VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
EXPRESSION = re.compile(rf"\$\{{[^\n}}]{{0,300}}[^\w\n}}][^\n}}]{{0,300}}\}}|\$\([^\n)]{{1,300}}\)|{ANGLED}")
ANCHOR = re.compile(r"(?<![^\s\[{,])[&*][A-Za-z_][\w-]*")
HCL_REFERENCE = re.compile(r"""(?<![\w./\\"-])(?:var|local|data|module|each|[a-z0-9]+_\w+)(?:\.[A-Za-z_][\w-]*)+""")
HCL_FUNCTION = re.compile(r"(?<![\w.$-])[a-z]\w*(?=\()")
INTERPOLATION, NAME = re.compile(r"\$\{[^\n}]{1,300}"), re.compile(r"[A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*")
CALL = "()"
WORD = re.compile(r"[\w./-]+")
LINE = re.compile(r"[^\n]*\n|[^\n]+")


def comments(text: str, is_hcl: bool) -> list[re.Match[str]]:
    return [match for match in (HCL_COMMENT if is_hcl else HASH_COMMENT).finditer(text) if match[1]]


def lost_comments(old: str, new: str, is_hcl: bool) -> Counter[str]:
    lost = Counter(match[0].rstrip() for match in comments(old, is_hcl))
    lost -= Counter(match[0].rstrip() for match in comments(new, is_hcl))
    # What only looked like a comment may have been put inside quotes.
    return Counter({text: missing for text in lost if (missing := old.count(text) - new.count(text)) > 0})


def references(text: str, is_hcl: bool) -> Counter[str]:
    """Variables, expressions, placeholders, anchors and aliases, each as often as it is written."""
    if not is_hcl:
        return Counter(found for pattern in (VARIABLE, EXPRESSION, ANCHOR) for found in pattern.findall(text))
    matches = [match for pattern in (HCL_REFERENCE, ANCHOR) for match in pattern.finditer(text)]
    matches += [name for inside in INTERPOLATION.finditer(text) for name in NAME.finditer(text, *inside.span())]
    found = {match.start(): match[0] for match in matches}
    # A call may be exchanged for one of another function, but not for its result.
    return Counter((found | {call.start(): CALL for call in HCL_FUNCTION.finditer(text)}).values())


def lost_references(old: str, new: str, is_hcl: bool) -> Counter[str]:
    lost = references(old, is_hcl) - references(new, is_hcl)
    # A `*word` that was never meant as an alias is still there once it is in quotes.
    return Counter(
        {text: count for text, count in lost.items() if text[0] not in "&*" or old.count(text) > new.count(text)}
    )


def with_comments_restored(old: str, new: str, is_hcl: bool) -> str:
    """Puts each lost comment beside the new line that is most like the line that it belonged to."""
    if not (lost := lost_comments(old, new, is_hcl)):
        return new
    before, after = LINE.findall(old), LINE.findall(new)
    stretches, ending = changes(before, after), "\r\n" if "\r\n" in old else "\n"
    written = [index for _, added in stretches for index in added]
    above: dict[int, str] = {}
    for comment, index, code, trails in _with_their_code(old, is_hcl):
        stretch = next((added for removed, added in stretches if index in removed), None)
        if stretch is None or not lost[comment]:
            continue
        lost[comment] -= 1
        at = _likest_line(code, after, [*stretch, *written], trails)
        line = after[at].rstrip("\r\n") if at is not None else ""
        if at is not None and trails and not comments(line, is_hcl) and not line.endswith("\\"):
            after[at] = f"{line} {comment}{after[at][len(line) :]}"
        else:
            at = stretch.start if at is None else at
            margin = re.match(r"[ \t]*", line or before[index])
            above[at] = f"{above.get(at, '')}{margin[0] if margin else ''}{comment}{ending}"
    if len(after) in above and after and not after[-1].endswith("\n"):
        after[-1] += ending
    return "".join(above.get(index, "") + line for index, line in enumerate([*after, ""]))


def _with_their_code(text: str, is_hcl: bool) -> Iterator[tuple[str, int, str, bool]]:
    """Each comment, its line's index, the code that it is about, and whether it follows that code on one line."""
    lines, index, position = text.split("\n"), 0, 0
    for match in comments(text, is_hcl):
        index, position = index + text.count("\n", position, match.start()), match.start()
        own = text[text.rfind("\n", 0, position) + 1 : position].strip()
        below = (line for line in lines[index + 1 : index + 30] if line.strip()[:1] not in ("", "#", "/"))
        yield match[0].rstrip(), index, own or next(below, ""), bool(own)


def _likest_line(code: str, lines: list[str], among: list[int], trails: bool) -> int | None:
    """A comment above a line is about its key, and one after a line about its value."""
    words = WORD.findall(code.lstrip(" -"))
    main = words[-1:] if trails else words[:1]

    def shared(index: int) -> tuple[bool, bool, int]:
        own = WORD.findall(lines[index].lstrip(" -"))
        ends_alike = trails and lines[index].split()[-1:] == code.split()[-1:]
        return ends_alike, set(main) <= set(own), len(set(words) & set(own))

    best = max(among, key=shared, default=None)
    return best if best is not None and shared(best)[2] else None
