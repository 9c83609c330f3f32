"""Reading pastes and applying moves to them, for the tests of the readers."""

from hypothesis import settings
from hypothesis import strategies as st

from playground.common.text import edit_files
from playground.inputs import read_release
from playground.request import CheckRequest, File

seeded = settings(derandomize=True, deadline=None, max_examples=20, database=None)
keys = st.sampled_from(["a", "b", "c", "on", "x.io/y", "two words", "1", "k,=[]"])
words = st.sampled_from(
    ["", "x", "true", "010", "1.10", "12", "null", "a,b", "a=b,c=d", "C:\\dir", "{x}", "it's", 'say "hi"', "pa$word",
     "a: b #c", "one\ntwo\n", " x ", "é😀", "%{x}", "1:30"]
)  # fmt: skip
scalars = st.none() | st.booleans() | st.integers(-5, 10**7) | st.just(0.5) | words
json_values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=5
)


def request_of(paste, **options):
    files = paste if isinstance(paste, dict) else {"paste": paste}
    return CheckRequest(tuple(File(name, text) for name, text in files.items()), **options)


def read(paste, **options):
    return read_release(request_of(paste, **options))


def edited(paste, repair):
    files = {file.name: file.text for file in edit_files(request_of(paste).inputs, repair.edits)}
    return files if isinstance(paste, dict) else files["paste"]


def moved(paste, move, way=0, **options):
    return edited(paste, read(paste, **options).write(move)[way])


def repaired(paste, way=0, **options):
    return edited(paste, read(paste, **options).problems[0].repairs[way])


def lines(release):
    return {setting.path: setting.place.line for setting in release.settings}
