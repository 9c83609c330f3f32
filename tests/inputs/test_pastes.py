"""A paste means the same however it was saved or wrapped, and no damage to it breaks a reader."""

import random
import textwrap

import pytest

from playground.common.text import edit_files
from playground.inputs.release import Put
from tests.support.pastes import edited, lines, read, request_of

PASTES = {
    "values": "# é😀\nimage:\n  tag: 1.10\nnote: |\n  helm install x ./x\n",
    "command": "helm install x ./x \\\n  --set 'note=é😀' \\\n  --set image.tag=1\n",
    "terraform": 'resource "helm_release" "é" {\n  values = [<<-E\n    note: 😀\n  E\n  ]\n'
    '  set {\n    name  = "image.tag"\n    value = 1\n  }\n}\n',
    "flux": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  values:\n    image:\n      tag: 1.10\n",
    "argocd": "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
    "spec:\n  source:\n    helm:\n      values: |\n        image:\n          tag: 1\n",
}
# With the number of lines that each adds at the top.
FORMS = {
    "CRLF": (lambda text: text.replace("\n", "\r\n"), 0),
    "CR": (lambda text: text.replace("\n", "\r"), 0),
    "BOM": (lambda text: "\ufeff" + text, 0),
    "fence": (lambda text: f"\n```text\n{text}```\n", 2),
    "indented": (lambda text: textwrap.indent(text, "    "), 0),
    "all": (lambda text: "\ufeff" + textwrap.indent(f"~~~\n{text}~~~\n", "  ").replace("\n", "\r\n"), 1),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("syntax", PASTES)
def test_a_wrapped_paste_is_read_and_edited_like_a_clean_one(syntax, form):
    (wrap, shift), clean = FORMS[form], read(PASTES[syntax])
    release = read(paste := wrap(PASTES[syntax]))
    assert (release.syntax, release.values, release.problems) == (syntax, clean.values, ())
    assert lines(release) == {path: line + shift for path, line in lines(clean).items()}
    for move in Put(("image", "tag"), "1"), Put(("image", "pull"), {"policy": None}):
        assert edited(paste, release.write(move)[0]) == wrap(edited(PASTES[syntax], clean.write(move)[0]))


@pytest.mark.parametrize("syntax", PASTES)
def test_a_damaged_paste_gives_problems_with_places_and_never_an_exception(syntax):
    chance, text, found = random.Random(syntax), PASTES[syntax], 0
    for _ in range(40):
        start = chance.randrange(len(text))
        damaged = (
            text[:start] + chance.choice(["", *"\"'{[\t\n\\$:,\u201c\u00a0\0"]) + text[start + chance.randrange(3) :]
        )
        for problem in read(damaged).problems:
            found += 1
            assert 1 <= problem.places[0].line <= damaged.count("\n") + 1
            for repair in problem.repairs:
                assert edit_files(request_of(damaged).inputs, repair.edits)[0].text != damaged
    assert found
