"""A random word, at any place of any text of a request, is in nothing that a link holds."""

import base64
import gzip
import random
import re
import string
from dataclasses import replace

import msgspec
import pytest

from playground.request import CheckRequest, File
from playground.sharing.freezing import Wish, freeze
from playground.sharing.redaction import redact
from tests.sharing.pastes import BROKEN_HCL, BROKEN_YAML, SYNTAXES
from tests.support.repros import SETTINGS, leaked

PASTES = SYNTAXES | {"broken-yaml": BROKEN_YAML, "broken-hcl": BROKEN_HCL}
ALPHABETS = (string.ascii_lowercase, string.ascii_lowercase + string.digits, string.ascii_letters + string.digits)
FORMS = ("{}", " {} ", '"{}"', " # {}", "\n{}\n", "\n{}: 1\n", "={}", ",{}", "-p{}", "${{{}}}", "a:{}@b", "\\{}")
# The chart is given, so no reference in a paste is followed, wherever a word lands.
OTHER_TEXTS = {
    "name": "paste",
    "release": "shop",
    "namespace": "shop",
    "stand_in_name": "data.vault.shop.word",
    "stand_in": "a word",
    "compared": "greeting: other\n",
    "installed": "greeting: earlier\n",
    "template": SETTINGS.replace("INDENT", "nindent"),
}


def planted(text, word, chance):
    """In the place of a word, or between any two characters."""
    start, end = chance.choice([match.span() for match in re.finditer(r"\w+", text)])
    if chance.random() < 0.5:
        return text[:start] + word + text[end:]
    at = chance.randint(0, len(text))
    return text[:at] + chance.choice(FORMS).format(word) + text[at:]


def request_with_a_word(paste, chart, chance):
    word = "".join(chance.choices(chance.choice(ALPHABETS), k=chance.randint(12, 15)))
    texts = OTHER_TEXTS | {"paste": re.sub(r"@(\w+)@", r"\1", paste).replace("REPOSITORY", chart.rpartition("/")[0])}
    where = chance.choice(["paste", chance.choice(list(texts))])
    texts[where] = planted(texts[where], word, chance)
    paste = re.sub(r"BASE64\((.*)\)", lambda match: base64.b64encode(match[1].encode()).decode(), texts["paste"])
    request = CheckRequest(
        (File(texts["name"], paste),),
        chart,
        release=texts["release"],
        namespace=texts["namespace"],
        stand_ins={texts["stand_in_name"]: texts["stand_in"]},
        compare_values=(File("other.yaml", texts["compared"]),),
        chart_files=(File("chart/templates/configmap.yaml", texts["template"]),),
    )
    if where == "installed":
        request = replace(request, upgrade_from_values=(File("old.yaml", texts["installed"]),))
    return request, word[1:]  # the first letter may have become part of an escape


@pytest.mark.parametrize("syntax", PASTES)
def test_a_planted_word_is_masked(services, chart, syntax):
    chance = random.Random(f"masked {syntax}")
    for _ in range(25):
        request, word = request_with_a_word(PASTES[syntax], chart, chance)
        masked = redact(request, services, (), (), publish_chart=False).request
        assert not leaked([word], msgspec.json.encode(masked)), request


@pytest.mark.parametrize("syntax", PASTES)
def test_a_planted_word_is_in_no_published_form_unless_the_link_says_so(services, chart, syntax):
    chance = random.Random(f"published {syntax}")
    for _ in range(3):
        request, word = request_with_a_word(PASTES[syntax], chart, chance)
        draft = freeze(Wish(request), services)
        everything = msgspec.json.encode([draft.frozen, draft.masked_texts])
        everything += b"".join(map(gzip.decompress, draft.archives.values()))
        is_told = any(word in each.word for each in draft.frozen.needed)
        assert is_told or not leaked([word], everything), request
        assert draft.frozen.same_findings, request
