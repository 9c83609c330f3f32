from hypothesis import given
from hypothesis import strategies as st

from playground.render.templates.parser import rewritten, tokens

words = st.sampled_from([".Values.a", "$x", "default", '"a | (b"', "`)`", "7", "."])
pipelines = st.recursive(
    words,
    lambda inner: st.lists(
        st.lists(words | inner.map("({})".format) | inner.map("({}).b".format), min_size=1, max_size=3).map(" ".join),
        min_size=1,
        max_size=3,
    ).map(" | ".join),
    max_leaves=6,
)


def action(body):
    (token,) = tokens("a.yaml", f"{{{{- {body} -}}}}")
    return token


def test_a_keyword_and_an_assignment_are_no_part_of_a_command():
    token = action('range $k, $v := (merge .a (dict "b" 1)).c | default dict')

    assert [command.texts for command in token.pipeline] == [['(merge .a (dict "b" 1)).c'], ["default", "dict"]]
    assert [command.texts for command in token.calls("merge")] == [["merge", ".a", '(dict "b" 1)']]
    assert token.calls("default")[0].previous is token.pipeline[0]


@given(pipelines)
def test_the_steps_of_a_pipeline_make_up_its_body(body):
    token = action(body)

    assert " | ".join(token.steps) == body
    assert all(body[word.start : word.end] == word.text for command in token.commands for word in command.operands)


@given(st.text('{}-() |"`.$:=aif\n', max_size=30))
def test_any_text_is_parsed_and_written_back_as_it_was(text):
    actions = [token for token in tokens("a.yaml", f"{{{{{text}}}}}") if token.kind != "text"]

    assert all(command.operands for token in actions for command in token.commands)
    assert rewritten(f"{{{{{text}}}}}", {token: token.with_words(str) for token in actions}) == f"{{{{{text}}}}}"
