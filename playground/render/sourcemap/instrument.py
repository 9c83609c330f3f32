"""A copy of a chart that prints, in place of its manifests, their text with a marker before each token.

Every template and `define` gets a marked copy. The originals stay, so checksums and `fromYaml` see unmarked text, and
a copy is called only where its text goes straight to the output.
"""

import re
from collections.abc import Iterator

from playground.charts.chart import Chart
from playground.common.caches import Cache
from playground.render.templates.outline import Outline, outline
from playground.render.templates.parser import GO_SPACE, Token
from playground.render.templates.reads import Template

OPEN, CLOSE = "\ue000", "\ue001"  # private-use characters
RETURN = OPEN + CLOSE
MARKER = re.compile(f"{OPEN}(?:(\\d+):(\\d+)(\\+?))?{CLOSE}")  # file, token, and whether it calls a copy
MARKED = "marked:"
NOTES = "templates/playground-notes.yaml"
FIELD = "trace: "
# Helm itself is rendering a file when .Template names it; any other caller is an include, and gets the original.
WRAPPER = (
    '{{$name := ""}}{{if kindIs "map" .}}{{with .Template}}{{$name = .Name}}{{end}}{{end}}'
    "{{if hasSuffix `templates/%(name)s` (toString $name)}}%(traced)s{{else}}%(body)s{{end}}"
)
_charts: Cache[Chart] = Cache(6)


def instrumented_chart(chart: Chart) -> Chart:
    return _charts.get(chart.digest, lambda: _build(outline(chart)))


def _build(outline: Outline) -> Chart:
    files = {name: content for name, content in outline.chart.files.items() if not name.endswith("values.schema.json")}
    defined = set(outline.defines)
    for number, (name, template) in enumerate(outline.templates.items()):
        files[name] = _rewrite(name, number, template, defined).encode()
    if "templates/NOTES.txt" in files:
        files[NOTES] = _encoded(f'include "{MARKED}{list(outline.templates).index("templates/NOTES.txt")}" .').encode()
    return Chart(files)


def _rewrite(name: str, number: int, template: Template, defined: set[str]) -> str:
    body, marked_body, defines, marked_defines = (list[str]() for _ in range(4))
    for index, use in enumerate(template.uses):
        (body if use.define is None else defines).append(_plain(use.token))
        (marked_body if use.define is None else marked_defines).extend(_marked(use.token, f"{number}:{index}", defined))
    definitions = "".join([*defines, *marked_defines])
    if name.rpartition("/")[2].startswith("_"):
        return "".join(body) + definitions
    own_name = name.rpartition("templates/")[2].replace("`", "")
    traced = "" if name.endswith("NOTES.txt") else _encoded(f'include "{MARKED}{number}" .')
    wrapper = WRAPPER % {"name": own_name, "traced": traced, "body": "".join(body)}
    return wrapper + f'{{{{define "{MARKED}{number}"}}}}{"".join(marked_body)}{{{{end}}}}' + definitions


def _encoded(call: str) -> str:
    """In base64, so that broken YAML comes out too."""
    return f'{FIELD}"{{{{{call} | b64enc}}}}"\n'


def _plain(token: Token) -> str:
    if token.kind == "text":
        # A brace at the end, once its space is trimmed, would join the next action's.
        return token.body[:-1] + '{{"{"}}' if token.body.endswith("{") else token.body
    return "" if token.kind == "comment" else f"{{{{ {token.body} }}}}"


def _marked(token: Token, label: str, defined: set[str]) -> Iterator[str]:
    marker = f"{OPEN}{label}{CLOSE}"
    if token.kind == "text":
        text = _plain(token)
        content = text.lstrip(GO_SPACE)
        yield text[: len(text) - len(content)] + marker + content if content else marker + text
    elif token.kind == "define":
        yield _renamed(token)
    elif _calls_straight(token) and token.includes[0] in defined:
        yield f"{OPEN}{label}+{CLOSE}{_renamed(token)}{RETURN}"
    elif token.kind == "else":
        yield _plain(token) + marker
    else:
        yield ("" if token.kind in ("end", "comment") else marker) + _plain(token)


def _renamed(token: Token) -> str:
    body = re.sub(r'["`]', rf"\g<0>{MARKED}named:", token.body, count=1)
    return f"{{{{ {body} }}}}"


def _calls_straight(token: Token) -> bool:
    """Whether it calls a named template whose text goes to the output, at most indented."""
    words = token.words
    if not token.prints or len(words) < 2 or words[0] not in ("include", "template") or words[1][0] not in '"`':
        return False
    return token.kind == "template" or all(step.function in ("indent", "nindent") for step in token.pipeline[1:])
