import ast
import random
import re
import signal
from contextlib import suppress
from pathlib import Path
from re import _parser

import playground

SOURCES = sorted(Path(playground.__file__).parent.rglob("*.py"))
REPEATED_GROUP = re.compile(r"(?<!\\)\)(?:[*+]|\{\d*,)")
CATEGORIES = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " \n", "CATEGORY_WORD": "a1A_"}
POSSESSIVE_GROUP = re.compile(r"(?<![\\(])\)[*+?]\+")


def test_a_group_that_repeats_possessively_is_atomic():
    """Before 3.11.5, as in Debian 12, Python matches `(?:...)*+` wrongly. `(?>...)*+` means the same, and is right."""
    lines = [line for path in SOURCES for line in path.read_text().split("\n")]
    possessive = [line for line in lines if POSSESSIVE_GROUP.search(line)]

    assert possessive
    assert [line for line in possessive if len(POSSESSIVE_GROUP.findall(line)) > line.count("(?>")] == []


def patterns_with_a_repeated_group():
    """Each such text in the source, with a letter for whatever an f-string puts into it."""
    for path in SOURCES:
        for node in ast.walk(ast.parse(text)) if REPEATED_GROUP.search(text := path.read_text()) else ():
            parts = node.values if isinstance(node, ast.JoinedStr) else [node] if isinstance(node, ast.Constant) else []
            pattern = "".join(str(each.value) if isinstance(each, ast.Constant) else "x" for each in parts)
            with suppress(re.error):
                yield from [re.compile(pattern)] if REPEATED_GROUP.search(pattern) else []


def example_of(items, chance, alphabet):
    """A text that the parsed pattern is likely to match."""
    for operation, argument in items:
        if operation.name == "LITERAL":
            yield chr(argument)
        elif operation.name == "RANGE":
            yield chr(argument[0])
        elif operation.name in ("ANY", "NOT_LITERAL", "NEGATE", "CATEGORY"):
            yield chance.choice(CATEGORIES.get(str(argument), alphabet))
        elif operation.name == "IN":
            yield from example_of(
                argument[:1] if argument[0][1] is None else [chance.choice(argument)], chance, alphabet
            )
        elif operation.name == "BRANCH":
            yield from example_of(chance.choice(argument[1]), chance, alphabet)
        elif operation.name in ("SUBPATTERN", "ATOMIC_GROUP"):
            yield from example_of(argument[-1] if operation.name == "SUBPATTERN" else argument, chance, alphabet)
        elif operation.name.endswith("REPEAT"):
            yield from example_of(list(argument[2]) * max(argument[0], chance.randrange(3)), chance, alphabet)


def never_ends(pattern):
    """Sixty rounds that can each be matched in two ways would take years, so no machine is too slow for the alarm."""
    chance, alphabet = random.Random(pattern.pattern), sorted(set(pattern.pattern + "aA1 \r"))
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for _ in range(200):
            text = "".join(example_of(_parser.parse(pattern.pattern), chance, alphabet)) or "a"
            start = chance.randrange(len(text))
            signal.alarm(5)
            pattern.fullmatch(text[:start] + text[start : start + chance.randint(1, 4)] * 60 + "\0\n\0")
    except KeyboardInterrupt:
        return True
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, earlier)
    return False


def test_no_pattern_backtracks_without_end():
    patterns = set(patterns_with_a_repeated_group())

    assert len(patterns) > 50
    assert [each.pattern for each in patterns if never_ends(each)] == []
