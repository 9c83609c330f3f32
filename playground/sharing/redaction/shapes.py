"""Finds credentials by how they look. Only detect-secrets' patterns are used, so nothing is sent to be verified."""

import re
from collections.abc import Iterator

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString, HexHighEntropyString

from playground.sharing.redaction import names
from playground.sharing.redaction.extents import STRING, Span

# An address is no credential, and the patterns below find all of the other two, not just their first line.
NOT_USED = ("IPPublicDetector", "PrivateKeyDetector", "BasicAuthDetector")
PLUGINS: dict[str, type] = get_mapping_from_secret_type_to_class()
FORMATS: list[tuple[str, re.Pattern[str]]] = [
    (name, pattern)
    for name, plugin in sorted(PLUGINS.items())
    if issubclass(plugin, RegexBasedDetector) and plugin.__name__ not in NOT_USED
    for pattern in plugin().denylist
]
BASE64_ENTROPY, HEX_ENTROPY = Base64HighEntropyString(), HexHighEntropyString()
# Some of those patterns take quadratic time, so they see the text in pieces.
PIECE = re.compile(r"[^\n]{20,4000}")
MAY_HOLD_TOKEN = re.compile(r"[\w+/-]{10}")
TOKEN_TAIL = re.compile(r"(?:(?<=[\w.-])[\w+/-]*=*)?")

IN_URL = re.compile(
    r"://[^\s:/@\"']{0,200}:(?!\d+[/?])([^\s\"']{1,500})@|https?://([\w-]{16,200})@"
    r"|\w:([^\s\"':]{1,200})@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/([^\s@]{1,200})@"
)
OURS = {
    "a URL's password": IN_URL,
    "a private key": re.compile(
        r"-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"((?>(?>\s|\\+[nr]|[#>\"',])++(?:[\w+/=]{16,}+|[\w+/=]++(?=(?:\s|\\+[nr]|[#>\"',])*-----END)|[\w-]+: \S+))++)"
    ),
    "a password in a command": re.compile(
        r"\s(?:-u|--user)[ =][\"']?[^\s:]{1,100}:([^\s\"']+)|\blogin\b.{0,200}? -p (\S+)"
        r"|\b(?:(?:redis|valkey)-cli\b.{0,200}? -a |(?:mysql|mariadb)[\w-]*\b.{0,200}? -p|sshpass -p ?)(\S+)"
        r"|(?i:\bidentified (?:with \w+ )?by) (\S+)"
    ),
    "an authorization header": re.compile(r"\b(?:Bearer|Basic) ((?=[\w.~+/-]*[\dA-Z=])[\w.~+/=-]{12,})"),
    "a webhook's address": re.compile(r"/(?:api/webhooks|webhookb2|hooks\.slack\.com/\w+)/([\w@/-]{16,})"),
}
NEXT_ITEM = r"""["']?\r?\n *- +|["'],\s*"""  # in a list of arguments
NAMED = re.compile(
    rf"(?<![\w-])--(?P<flag>[a-z][\w-]{{1,60}})(?:{NEXT_ITEM}|[ \t]+)(?P<flag_value>{STRING}|[^\s\\$-]\S*)"
    rf"|^ ++(?P<directive>[A-Za-z][\w.-]{{1,60}}) +(?P<argument>{STRING}|[^\s=:{{$]\S{{3,}}?);?[ \r]*$"  # redis.conf
    r"|<(?P<tag>\w{2,60})>(?P<tag_value>[^<\n]+)</"
    r"|key \\?\"(?P<key>[^\"\s]{1,200})\" with value (?P<key_value>.+?)(?=, key \\?\"|$)",
    re.MULTILINE,
)
IN_PROSE = re.compile(
    r"\b(?i:(password|passphrase)|token|secret|(?:api|access|licen[cs]e) key)"
    rf"( is| was| (?:is |was )?set to| to| of)? ({STRING}|`[^`\n]+`|[^\s=:]\S{{3,}}?(?=[.,;)]?(?:\s|$)))"
)
UNLIKE_A_WORD = re.compile(r"[a-zA-Z]\d|\d[a-zA-Z]|[!@#%^&]\w|^\d{6}")
SAID_OF_PASSWORDS = re.compile(
    r"\w+(?:ed|ing|ly)|wrong|empty|correct|incorrect|invalid|valid|still|always|never|also|just|only|null|blank|fine"
    r"|there|what|that|part|long|short|read|sent|kept|lost|taken|given|shown|written|random|different|visible|now"
)
TOKEN = re.compile(r"(?<![\w+/-])[A-Za-z\d+/_-]{16,}+=*")
RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
IS_DIGEST = re.compile(r"(?i)(?:sha\d*|digest|commit|revision|ref|tag|version|tree|blob)\W{1,4}\Z")


def found_by_shape(text: str) -> Iterator[tuple[Span, str]]:
    for reason, pattern in OURS.items():
        yield from ((match.span(match.lastindex or 0), reason) for match in pattern.finditer(text))
    yield from _known_formats(text)
    yield from ((span, "its name") for span in _named(text))
    yield from ((span, "random-looking text") for span in _random(text))


def _known_formats(text: str) -> Iterator[tuple[Span, str]]:
    for piece in PIECE.finditer(text):
        if not (MAY_HOLD_TOKEN.search(piece[0]) and re.search(r"[\dA-Z]", piece[0])):
            continue
        for reason, pattern in FORMATS:
            for match in pattern.finditer(text, *piece.span()):
                # Some have a group for the token, others for its prefix.
                last = match.lastindex or 0
                start, end = match.span(last if len(match[last]) >= 16 else 0)
                tail = TOKEN_TAIL.match(text, end)
                yield (start, tail.end() if tail else end), reason


def _named(text: str) -> Iterator[Span]:
    for match in NAMED.finditer(text):
        if names.is_credential(match["flag"] or match["directive"] or match["tag"] or match["key"]):
            yield match.span(match.lastindex or 0)
    for match in IN_PROSE.finditer(text):
        is_told = match[1] and match[2] in (" is", " was") and not SAID_OF_PASSWORDS.fullmatch(match[3])
        if is_told or UNLIKE_A_WORD.search(match[3]) or (match[3][0] in "\"'`" and (match[1] or match[2])):
            yield match.span(3)


def _random(text: str) -> Iterator[Span]:
    for token in TOKEN.finditer(text):
        is_mixed = all(re.search(kind, token[0]) for kind in ("[a-z]", "[A-Z]")) and _is_choppy(token[0])
        if is_mixed and BASE64_ENTROPY.calculate_shannon_entropy(token[0]) > BASE64_ENTROPY.entropy_limit:
            yield token.span()
            continue
        for word in re.finditer(r"[A-Za-z\d]{16,}", token[0]):
            start = token.start() + word.start()
            if _is_random_word(word[0]) and not IS_DIGEST.search(text, max(start - 20, 0), start):
                yield start, start + len(word[0])


def _is_random_word(word: str) -> bool:
    if re.fullmatch(r"[\da-fA-F]+", word):
        return len(word) >= 32 and HEX_ENTROPY.calculate_shannon_entropy(word) > HEX_ENTROPY.entropy_limit
    return _is_choppy(word) and BASE64_ENTROPY.calculate_shannon_entropy(word) > HEX_ENTROPY.entropy_limit


def _is_choppy(text: str) -> bool:
    """Names are made of words, and random text of much shorter runs of one kind of character."""
    runs = RUN.findall(text)
    return sum(map(len, runs)) < 3.2 * len(runs)
