"""A partial render gets each values.yaml without its comments, and with every value as it was."""

from hypothesis import given, settings
from hypothesis import strategies as st

from playground.charts.chart import Chart
from playground.common import yamltree
from playground.render.defaults import without_comments

VALUES = [
    *(" 1 # why", " |\n  # kept\n\n  text", " |+\n  text\n", " >-\n  a\n\n  # b", " | # why\n  text", " |", ""),
    *(' "a\n  # b"', " 'a\n\n  b'", " a\n\n  b", " [1,\n  # why\n  2]", "\n  # why\n  - a\n\n  - |\n    # b"),
]
BETWEEN = ["", "\n", "# why\n", "# why\n\n    # more\n", "# why\u2028hidden: 1\n"]


def stripped(text):
    chart = Chart({"Chart.yaml": b"name: app\nversion: 1.0.0\n", "values.yaml": text.encode()})
    return without_comments(chart).get("values.yaml", text.encode()).decode()


def test_comments_and_blank_lines_go():
    assert stripped("# why\na:\n\n  # more\n  b: |\n    # kept\nc: 1\n") == "a:\n  b: |\n    # kept\nc: 1\n"


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(VALUES), st.sampled_from(BETWEEN)), max_size=4), st.booleans())
def test_every_value_stays(entries, is_windows):
    text = "".join(f"key{number}:{value}\n{after}" for number, (value, after) in enumerate(entries))
    text = text.replace("\n", "\r\n") if is_windows else text

    assert yamltree.parse(stripped(text)).value == yamltree.parse(text).value
