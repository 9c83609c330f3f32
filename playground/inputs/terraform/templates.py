"""Values from a heredoc or a template file. The template is what gets placed and edited, not its result."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from rapidfuzz import process

from playground.common import yamltree
from playground.common.values import KeyPath
from playground.common.yamltree import Node
from playground.inputs.editing.excerpt import Excerpt, column, line_end, margin_at, starts_line
from playground.inputs.release import Problem, Repair, Reshaped, Setting
from playground.inputs.terraform.hcl import ESCAPE, Expr, Hole, unescaped
from playground.inputs.terraform.literals import CLOSE, NUMBERED, OPEN, heredoc_margin
from playground.inputs.terraform.numbers import respelt_number
from playground.inputs.terraform.scope import Needs, Scope
from playground.inputs.terraform.writing import as_template_text, in_quotes, replacement, wrapped
from playground.inputs.values import placeholders, values_file, yaml_repairs
from playground.inputs.values.tree_source import Document, TreeSource
from playground.inputs.values.values_file import Wording
from playground.report import Place

RESULT = re.compile(f"{OPEN}(\\d+){NUMBERED}(.*?){CLOSE}", re.DOTALL)


@dataclass
class Template:
    scope: Scope
    expr: Expr
    name: str
    wording: Wording
    needs: Callable[[Expr], list[Needs]]  # of an interpolation

    def __post_init__(self) -> None:
        self.draft = self.scope.draft

    def add(self, marked: str) -> list[TreeSource]:
        """`marked` is its result, with marks around each interpolation."""
        text = RESULT.sub(r"\2", marked)
        if not self.expr.holes and not re.search(r"\$\$\{|%%\{", self.expr.text):
            return values_file.add_values(self.draft, self._skeleton(), self.name, self.wording)
        results = [(self.expr.holes[int(match[1])], match[2]) for match in RESULT.finditer(marked)]
        error = yaml_repairs.failure(text)
        skeleton = next(
            (each for each in map(self._skeleton, (False, True)) if not yaml_repairs.failure(each.text)), None
        )
        problem = next(self._unindented(results), None)
        if error:
            problem = problem or self._cause(results, skeleton) or self._in_result(text, error)
            words = self.wording(yaml_repairs.tool_words(text, error))
            self.draft.problems.append(replace(problem, severity="error", tool_message=words, modelled=True))
            return []
        self.draft.problems += [problem] if problem else []
        if not skeleton:
            sources = values_file.add_computed(self.draft, text, self._content(), self.name, self.wording)
            return [self._tainted(source, self.expr.holes) for source in sources]
        document = Document(skeleton, yamltree.parse(skeleton.text), yamltree.parse(text), text)
        document = replace(document, unknown=self._marks(skeleton, "unknown"), secret=self._marks(skeleton, "secret"))
        document = replace(document, origins=partial(self._origins, skeleton))
        values_file.note_stray_characters(self.draft, document)
        values_file.note_ignored_documents(self.draft, skeleton)
        if not values_file.is_values(self.draft, document, self.wording):
            return []
        self.draft.sources.append(source := TreeSource(self.name, document))
        source.inspect = partial(self._changed_on_the_way, results)
        return [source]

    def _changed_on_the_way(
        self, results: list[tuple[Hole, str]], setting: Setting, path: KeyPath, node: Node
    ) -> Iterator[Reshaped]:
        """Of a value that is one interpolation and nothing else."""
        indexes = placeholders.holes_in(node.text) if node.kind == "scalar" and len(node.text) == 1 else []
        for hole in (self.expr.holes[index] for index in indexes if index < len(self.expr.holes)):
            made = [result for each, result in results if each is hole]
            if not hole.expr or setting.stand_in or node.style in ("|", ">") or len(made) != 1:
                continue
            text, places = made[0], (setting.place, *setting.also)
            if hole.expr.calls("jsonencode") and text.startswith(("{", "[")) and not node.style:
                yield Reshaped(path, text, "json", places, repairs=(_as_json(hole.expr),))
            elif hole.expr.kind == "reference":
                for behind in (needs.exprs[0] for needs in self.needs(hole.expr)[:1]):
                    yield from respelt_number(self.scope, behind, setting)
                if _is_mangled(text, node.style, setting):
                    yield Reshaped(setting.path, text, "yaml", places, repairs=(_as_json_string(hole, node.style),))

    def _content(self) -> Excerpt:
        return self.expr.file.cut(*self.expr.content)

    def _skeleton(self, hide_lines: bool = False) -> Excerpt:
        """YAML sees no directive and, with `hide_lines`, no interpolation that stands for whole lines."""
        text, (start, end), holes = self.expr.file.text, self.expr.content, self.expr.holes
        spans = [(hole.start - start, hole.end - start) for hole in holes]
        hidden = [
            i
            for i, hole in enumerate(holes)
            if not hole.expr
            or (hide_lines and starts_line(text, hole.start) and not text[hole.end : line_end(text, hole.end)].strip())
        ]
        holed = placeholders.with_holes(self.expr.file.cut(start, end), spans, hidden)
        quoted = self.expr.names[0] == '"'
        found = ESCAPE.finditer(holed.text) if quoted else re.finditer(r"\$\$\{|%%\{", holed.text)
        escapes = [(*match.span(), unescaped(match[0], quoted)) for match in found]
        plain = holed.cut(0, len(holed.text), escapes, in_quotes if quoted else as_template_text)
        return plain.dedented(0, len(plain.text), heredoc_margin(self.expr))

    def _marks(self, skeleton: Excerpt, flag: str) -> Callable[[int, int], bool]:
        """Whether a span has an interpolation with that flag, or a loop's variable while a directive has one."""
        holes = self.expr.holes
        outer = any(
            getattr(needs, flag)
            for item in self.expr.items
            for needs in self.needs(item)
            if all(item is not hole.expr for hole in holes)
        )
        flagged = {
            placeholders.hole(index)
            for index, hole in enumerate(holes)
            if hole.expr
            and (any(getattr(needs, flag) for needs in self.needs(hole.expr)) or (outer and self._in_loop(hole.expr)))
        }
        return lambda start, end: not flagged.isdisjoint(skeleton.text[start:end])

    def _in_loop(self, expr: Expr) -> bool:
        return any(each.kind == "reference" and each.names[0] in self.expr.names for each in expr.walk())

    def _tainted(self, source: TreeSource, holes: list[Hole]) -> TreeSource:
        needs = [each for hole in holes if hole.expr for each in self.needs(hole.expr)]
        source.taint(any(each.unknown for each in needs), any(each.secret for each in needs))
        return source

    def _unindented(self, results: list[tuple[Hole, str]]) -> Iterator[Problem]:
        text, stripped = self.expr.file.text, heredoc_margin(self.expr)
        for hole, result in results:
            margins = [len(line) - len(line.lstrip(" ")) for line in result.split("\n")[1:] if line.strip()]
            before = text[hole.start - column(text, hole.start) : hole.start]
            after_key = before.rstrip().endswith(":") and result[:1] not in "\n{[|>"
            wanted = len(margin_at(text, hole.start)) + 2 if after_key else len(before)
            if not hole.expr or not margins or wanted == stripped or not (after_key or not before.strip(" -")):
                continue
            if min(margins) < wanted - stripped or hole.expr.calls("yamlencode"):
                indented = wrapped(hole.expr, f"indent({wanted - stripped}, ", ")")
                if hole.expr.calls("indent"):
                    indented = (replacement(hole.expr.items[0], str(wanted - stripped)),)
                if after_key:
                    start = hole.start - (len(before) - len(before.rstrip()))
                    indented += (hole.file.edit(start, hole.start, "\n" + " " * wanted),)
                repairs = (Repair("Indent every line of it", indented), *([_as_json(hole.expr)] if after_key else []))
                if after_key and not re.match(r"- |\S+:\s", result):  # plain lines would be folded into one
                    repairs = repairs[1:]
                yield Problem(
                    "yaml-syntax",
                    f"The interpolation on line {hole.place.line} makes several lines, and only the first is indented.",
                    (hole.place,),
                    "warning",
                    "Terraform inserts the text as it is, so its other lines start at the left margin.",
                    repairs=repairs,
                )

    def _cause(self, results: list[tuple[Hole, str]], skeleton: Excerpt | None) -> Problem | None:
        if not skeleton and (own := yaml_repairs.failure((hidden := self._skeleton(True)).text)):
            return yaml_repairs.syntax_problem(hidden, own)
        text = self.expr.file.text
        for hole, result in results:
            quote = text[hole.start - 1] if text[hole.start - 1] == text[hole.end : hole.end + 1] != " " else ""
            if hole.expr and not starts_line(text, hole.start) and yaml_repairs.failure(f"key: {quote}{result}{quote}"):
                message = f"What the interpolation on line {hole.place.line} inserts is not valid YAML there."
                return Problem("yaml-syntax", message, (hole.place,), repairs=(_as_json_string(hole, quote),))
        return None

    def _in_result(self, text: str, error: yamltree.YamlError) -> Problem:
        """Blames the line of the template that looks most like the failing one."""
        content = self._content()
        failing = text[error.offset - column(text, error.offset) : line_end(text, error.offset)]
        lines = {match.start(): match[0] for match in re.finditer(r".+", content.text)}
        closest = process.extractOne(failing.strip(), lines, processor=str.strip)
        # Stripping on one side only leaves a directive's own indentation in the result.
        directives = [hole for hole in self.expr.holes if not hole.expr and starts_line(hole.file.text, hole.start)]
        edits = tuple(
            hole.file.edit(hole.start, hole.end, f"%{{~ {hole.text[2:-1].strip('~ ')} ~}}") for hole in directives
        )
        repairs = (Repair("Strip the space on both sides of each directive", edits),) if edits else ()
        message = f"The template's result is not valid YAML: {error}."
        return Problem("yaml-syntax", message, (content.line_place(closest[2] if closest else 0),), repairs=repairs)

    def _origins(self, skeleton: Excerpt, path: KeyPath, start: int, end: int) -> tuple[Place, ...]:
        holes = (
            self.expr.holes[i] for i in placeholders.holes_in(skeleton.text[start:end]) if i < len(self.expr.holes)
        )
        roots = (
            root
            for hole in holes
            if hole.expr
            for needs in self.needs(hole.expr)
            for root in needs.exprs
            if root is not hole.expr
        )
        return tuple(root.place for root in islice(roots, 1))


def _is_mangled(text: str, quote: str, setting: Setting) -> bool:
    """YAML took a part of the text for a comment, a tag, an anchor or an escape."""
    if quote:
        return quote == '"' and bool(re.search(r'\\[^n"\\]', text))
    return bool(re.match(r"[!&#]|[^\"'{\[|>].* #", text)) and "\n" not in text and setting.written != text


def _as_json_string(hole: Hole, quote: str) -> Repair:
    assert hole.expr
    repair = _as_json(hole.expr)
    unquoted = [hole.file.edit(at, at + 1, "") for at in (hole.start - 1, hole.end) if quote]
    return replace(repair, edits=(*repair.edits, *unquoted))


def _as_json(expr: Expr) -> Repair:
    """JSON is YAML on one line."""
    if expr.calls("yamlencode"):
        return Repair("Use `jsonencode`", (expr.file.edit(expr.start, expr.start + len("yaml"), "json"),))
    return Repair("Pass it through `jsonencode`", wrapped(expr, "jsonencode(", ")"))
